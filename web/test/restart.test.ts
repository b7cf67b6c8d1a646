import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { assertUsable, button, card, group, reaches, scene, shows } from "./support/browser";
import { executor, greet, success } from "./support/script";

test("the page carries on across a server restart, with nothing lost or doubled", async (t) => {
  const { stage, page, visit } = await scene(t);
  const commands = ["echo 1", "echo 2", "echo 3", "touch away", "echo 5"];
  const [before, during, later] = [commands.slice(0, 2), commands.slice(2, 4), commands.slice(4)].map((some) =>
    some.map((shell) => ({ shell })),
  );
  assert.ok(before && during && later);
  const steps = [...before, stage.hold("down"), ...during, stage.hold("up"), ...later, stage.hold("end"), greet];
  await stage.start("night", "Greet", [executor(steps, { round: 1 }), ...success]);
  await visit("/runs/night/rounds/1");
  const calls = group(page, "Work").locator(".tool-text");
  await shows(calls, "echo 2");

  await stage.killServer();
  await page.getByText("Reconnecting").waitFor();
  stage.release("down");
  await stage.vigil("tell", "night", "from the terminal");
  while (!existsSync(stage.path("src/night/away"))) await sleep(20, undefined, { signal: t.signal });
  await page.getByLabel("Instruction", { exact: true }).fill("from the page");
  await button(page, "Send").click();
  await shows(page.getByRole("alert"), "cannot be reached");

  await stage.serve();
  await page.getByText("Reconnecting").waitFor({ state: "detached" });
  await page.getByRole("alert").waitFor({ state: "detached" });
  await button(page, "Send").click();
  stage.release("up");
  await shows(calls, "echo 5");
  assert.deepEqual(await calls.allTextContents(), commands);
  const instructions = card(page, "Your instructions").locator("li p");
  await shows(instructions, "from the page");
  assert.deepEqual(await instructions.allTextContents(), ["from the terminal", "from the page"]);

  stage.release("end");
  await reaches(page, "Completed");
  const journal = stage.journal("night");
  const [first, second] = journal.filter(({ type }) => type === "round_started");
  const round = journal.map(({ seq }) => seq).slice((first?.seq ?? 0) - 1, second && second.seq - 1);
  await button(page, `${round.length} events`).click();
  const shown = page.getByRole("list", { name: "Events" }).getByRole("listitem");
  assert.deepEqual(await shown.evaluateAll((items: HTMLLIElement[]) => items.map(({ value }) => value)), round);
});

test("a command whose answer was lost takes effect once", async (t) => {
  const { stage, page, visit } = await scene(t);
  await stage.start("twice", "Greet", [executor([stage.hold("never")]), ...success]);
  await visit("/runs/twice");
  await page.route("**/tell", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await page.getByLabel("Instruction", { exact: true }).fill("only once");
  await button(page, "Send").click();
  await shows(page.getByRole("alert"), "cannot be reached");
  await Promise.all([page.waitForResponse("**/tell"), button(page, "Send").click()]);
  assert.equal(stage.journal("twice").filter(({ data }) => data.verb === "tell").length, 1);
  await page.getByRole("link", { name: "Report" }).click();
  await shows(group(page, "Instructions since the task"), "only once");
});

test("the page of one run says so when its server ends with the run, and offers no command", async (t) => {
  const { stage, page, visit } = await scene(t);
  const workspace = stage.workspace("only", [executor([{ shell: "echo begun" }, stage.hold("never")]), ...success]);
  await stage.killServer();
  await stage.serve("run", "--dashboard", "--id", "only", "--workspace", workspace, "Greet");
  await visit("/runs/only");
  await shows(group(page, "Now"), "echo begun");
  await button(page, "Stop").click();
  await page.getByText("This dashboard has closed").waitFor();
  await shows(card(page, "Stopped"), "vigil resume only");
  assert.equal(await button(page, /Resume|Send|Stop|Abort/).count(), 0);
  assert.equal(await page.getByText("Reconnecting").count(), 0);
  await assertUsable(page);
});
