import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertUsable, button, card, group, reaches, scene, shows } from "./support/browser";
import { auditor, executor, greet, manager, success } from "./support/script";

test("a run is created, watched live, steered, and followed up", async (t) => {
  const { stage, page, visit } = await scene(t);
  const workspace = stage.workspace("shop", [
    executor([{ shell: "echo first-$((1 + 1))" }, stage.hold("work"), greet], { round: 1, cost_usd: 1.25 }),
    { role: "reporter", contains: "sign it too", answer: "It is signed." },
    { role: "reporter", contains: "be polite", answer: "The greeting is **polite**." },
    ...success,
  ]);
  await visit("/new");
  await page.getByLabel("Task").fill("Greet the world");
  await page.getByLabel("Workspace", { exact: true }).fill(stage.path("home"));
  await page.getByLabel("Checks").fill("cat hello.txt");
  await page.getByLabel("Rounds").fill("7");
  await page.getByLabel("Executor model").fill("big-model");
  await button(page, "Start run").click();
  await shows(page.getByRole("alert"), "root");
  await assertUsable(page);
  await page.getByLabel("Workspace", { exact: true }).fill(workspace);
  await button(page, "Start run").click();

  await shows(group(page, "Now"), /Executor.*echo first/);
  await shows(group(page, "Round"), "1 of 7");
  await shows(group(page, "Proven"), "0 of 2");
  await shows(group(page, "Work"), "big-model");
  await button(group(page, "Work"), /echo first/).click();
  await shows(group(page, "Work"), "first-2");
  await page.getByLabel("Instruction", { exact: true }).fill("be polite");
  await page.keyboard.press("Control+Enter");
  await shows(card(page, "Your instructions").getByRole("listitem"), "be polite");
  await assertUsable(page);

  stage.release("work");
  await reaches(page, "Completed");
  await shows(card(page, "Closing reply").locator("strong"), "polite");
  await shows(group(page, "Proven"), "2 of 2");
  await shows(card(page, "Requirements"), "looked at R1");
  await shows(group(page, "Cost"), "$1.25");
  await page.getByRole("img", { name: "Cost over time, rising to $1.25" }).waitFor();
  await shows(card(page, "Timeline"), /\$1\.25\s*\$0/);
  await page.getByRole("link", { name: "Changes" }).click();
  await shows(page.locator("[data-kind=added]"), "hello, world");
  await page.getByRole("link", { name: "Report" }).click();
  await shows(group(page, "Proof"), "looked at R1");
  await shows(group(page, "Check results"), "passed; failed before the run");
  await shows(group(page, "Files changed"), "hello.txt added, +1");
  await shows(group(page, "Denied commands"), "None.");
  await shows(group(page, "Time and cost"), /Executor.*\$1\.25.*big-model/);
  await button(card(page, "The work"), "Download the patch").waitFor();
  await assertUsable(page);

  await page.getByLabel("Follow-up").fill("sign it too");
  await button(page, "Follow up").click();
  await shows(card(page, "Closing reply"), "It is signed.");
});

test("a run is stopped, resumed, and aborted only once confirmed", async (t) => {
  const { stage, page, visit } = await scene(t);
  await stage.start("halt", "Greet", [executor([{ shell: "echo begun" }, stage.hold("work"), greet]), ...success]);
  await visit("/runs/halt");
  await shows(group(page, "Now"), "echo begun");
  await button(page, "Stop").click();
  await shows(card(page, "Stopped"), "Stopped by the operator");

  await button(page, "Resume").click();
  await shows(group(page, "Now"), "echo begun");
  await button(page, "Abort").click();
  await assertUsable(page);
  await button(page, "Cancel").click();
  await button(page, "Abort").click();
  await button(page, "Abort now").click();
  await shows(card(page, "Stopped"), "Aborted by the operator");

  stage.release("work");
  await button(page, "Resume").click();
  await reaches(page, "Completed");
  const verbs = stage.journal("halt").flatMap(({ data }) => data.verb ?? []);
  assert.deepEqual(verbs, ["stop", "resume", "abort", "resume"]);
});

test("a false claim is shown up, and a spent budget is raised", async (t) => {
  const { stage, page, visit } = await scene(t);
  const rules = [
    manager({}),
    executor([], { round: 1, answer: "All done." }),
    auditor(false, { summary: "No file." }, { round: 1 }),
    ...success,
  ];
  await stage.start("short", "Greet", rules, "--max-rounds", "1", "--agent", "unpriced", "--check", "cat hello.txt");
  await visit("/runs/short");
  await reaches(page, "Incomplete");
  await shows(group(page, "Work"), "All done.");
  await shows(group(page, "Checks"), "No such file");
  await shows(group(page, "Audit"), /Failed.*No file\./);
  await shows(group(page, "Cost"), /unknown.*no tokens reported/);
  await shows(page.locator(".run-row"), "$?");
  assert.doesNotMatch(await page.locator("body").innerText(), /\$0/);

  await button(page, "Resume with changes…").click();
  await assertUsable(page);
  await page.getByRole("dialog").getByLabel("Rounds").fill("4");
  await button(page, "Resume").click();
  await reaches(page, "Completed");
  await shows(group(page, "Round"), "2 of 4");
});

test("a manager's raw reply is shown only when asked for, and files open and download", async (t) => {
  const { stage, page, visit } = await scene(t);
  const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  stage.write("src/files/pixel.png", Buffer.from(pixel, "base64"));
  await stage.start("files", "Greet", [manager({}, { steps: [{ shell: "echo looking" }] }), ...success]);
  await visit("/runs/files/rounds/1");
  await reaches(page, "Completed");
  const plan = group(page, "Plan");
  await button(plan, /Manager's steps/).click();
  await shows(plan, "echo looking");
  assert.doesNotMatch(await plan.innerText(), /"next"/);
  await button(plan, "Prompt and raw output").click();
  await button(plan, /stream\.log/).click();
  await shows(plan, /next\\":/);

  await page.getByRole("link", { name: "Files" }).click();
  await button(page, /hello\.txt/).click();
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
  assert.equal(readFileSync(await download.path(), "utf8"), "hello, world\n");
  await button(page, /pixel\.png/).click();
  await page.getByAltText("pixel.png").evaluate((image: HTMLImageElement) => image.decode());
});

test("met requirements do not look proven while a check fails", async (t) => {
  const { stage, page, visit } = await scene(t);
  await stage.start("red", "Greet", success, "--max-rounds", "1", "--check", "false", "--check", "true");
  await visit("/runs/red");
  await reaches(page, "Incomplete");
  await shows(group(page, "Proven"), /2 of 2 requirements.*but 1 check failed/);
});
