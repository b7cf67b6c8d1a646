import assert from "node:assert/strict";
import { test } from "node:test";
import { assertUsable, button, card, group, reaches, scene, shows } from "./support/browser";
import { auditor, executor, manager, success } from "./support/script";
import { token } from "./support/stage";

test("the list puts what needs the operator first, and survives a damaged run", async (t) => {
  const { stage, page, visit } = await scene(t);
  await stage.start("asks", "Pick a database", [manager({ next: "ask", question: "Which?" })]);
  await stage.start("works", "Port the parser", [executor([stage.hold("never")]), ...success]);
  await stage.start("done", "Write the greeting", success);
  stage.write("state/runs/broken/run.json", "{");
  await visit("/");
  const list = (name: string) => page.getByRole("list", { name });
  await shows(list("Needs you"), "Pick a database");
  await shows(list("Finished"), /Completed.*2\/2 met/);
  await shows(list("Needs attention"), "Damaged");
  assert.deepEqual(await page.locator(".run-row-task").allTextContents(), [
    "Pick a database",
    "broken",
    "Port the parser",
    "Write the greeting",
  ]);
  const sorted = await page.request.get(`${stage.url}/api/v1/runs?sort=attention`, {
    headers: { Authorization: `Bearer ${token}` },
  });
  assert.deepEqual(
    ((await sorted.json()) as { id: string }[]).map(({ id }) => id),
    ["asks", "broken", "works", "done"],
  );
  await assertUsable(page);

  await page.keyboard.press("/");
  await page.keyboard.type("PARSER port");
  await list("Needs you").waitFor({ state: "detached" });
  for (const key of ["Escape", "j", "Enter"]) await page.keyboard.press(key);
  await page.getByRole("heading", { name: "Port the parser" }).waitFor();
  await button(page, "Show all runs (2 more needing attention)").click();
  await list("Needs you").waitFor();
  await page.getByRole("searchbox").fill("greeting");
  await list("Needs you").waitFor({ state: "detached" });
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Write the greeting" }).waitFor();

  await visit("/runs/broken");
  await shows(page.getByRole("alert"), "run.json");
  await visit("/runs/absent");
  await shows(page.getByRole("alert"), "absent");

  await page.keyboard.press("t");
  await page.reload();
  assert.equal(await page.locator("html").evaluate((root) => getComputedStyle(root).colorScheme), "dark");
});

test("a long run shows one page of rounds, and a link reaches any of them", async (t) => {
  const { stage, page, visit } = await scene(t);
  const unmet = [{ id: "R1", status: "unmet" }];
  const rules = [manager({}), executor([{ shell: "echo line >> log" }]), auditor(true, { requirements: unmet })];
  await stage.start("long", "Never finish", rules, "--max-rounds", "22");
  await visit("/runs/long");
  await reaches(page, "Incomplete");
  await page.reload();
  const numbers = page.locator(".round-number");
  await shows(numbers, "Round 22");
  assert.equal(await numbers.count(), 20);
  await button(page, "Older rounds").click();
  await shows(numbers, "Baseline");
  assert.deepEqual(await numbers.allTextContents(), ["Round 2", "Round 1", "Baseline"]);
  await button(page, "Newer rounds").click();
  await shows(numbers, "Round 22");

  await visit("/runs/long/rounds/1");
  await shows(group(page, "Changes"), /log\s*added/);
  assert.equal(await page.getByRole("alert").count(), 0);

  await visit("/runs/long/rounds/23");
  await shows(page.getByRole("alert"), "Run long has no round 23.");
  await shows(numbers, "Round 22");
});

test("a run is queued from the page, listed in its turn, and started ahead of it", async (t) => {
  const { stage, page, visit } = await scene(t);
  await stage.start("first", "Wait for the far future", success, "--at", "2999-01-01 01:00");
  await visit("/new");
  await page.getByLabel("Task").fill("Follow on");
  await page.getByLabel("Workspace", { exact: true }).fill(stage.workspace("second", success));
  await page.getByLabel("Begin").selectOption("from the queue");
  await page.getByLabel("After run").selectOption("first");
  await assertUsable(page);
  await button(page, "Queue run").click();
  await shows(card(page, "Queued"), "for run first to be proven");
  await shows(group(page, "Cost"), "Nothing yet");
  await page.getByRole("link", { name: "Report" }).click();
  await shows(group(page, "Time and cost"), "Cost: nothing");
  await page.getByRole("link", { name: "Files" }).click();
  await page.getByText("The files appear once the run has begun").waitFor();
  assert.doesNotMatch(await page.locator("body").innerText(), /\$\?|unknown/);

  await visit("/");
  await shows(page.getByRole("list", { name: "In the queue" }), /far future.*Follow on/);
  await visit("/runs/first/files");
  await button(page, "Start now").click();
  await reaches(page, "Completed");
  await button(page, "Show newer changes").click();
  await button(page, /hello\.txt/).waitFor();
  await visit("/");
  await shows(page.getByRole("list", { name: "Finished" }), /Follow on.*Completed.*far future.*Completed/);
});
