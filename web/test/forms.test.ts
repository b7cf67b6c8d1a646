import assert from "node:assert/strict";
import { test } from "node:test";
import type { Run } from "../src/api/generated";
import { assertUsable, button, card, group, reaches, scene, shows } from "./support/browser";
import { manager, success } from "./support/script";

test("unsent words outlast another page, a reload and their own gate", async (t) => {
  const { stage, page, visit } = await scene(t);
  const requirements = [{ id: "R1", text: "`greet()` reads *.txt and *.md" }];
  const ask = (question: string) => manager({ next: "ask", question, requirements }, { times: 1 });
  await stage.start("ask", "Greet", [ask("Which language?"), ask("Which name?"), ask("Which font?"), ...success]);
  const answer = page.getByRole("textbox", { name: "Answer" });
  const instruction = page.getByLabel("Instruction", { exact: true });
  await visit("/runs/ask");
  await answer.fill("Welsh,");
  assert.equal(await card(page, "Requirements").getByRole("listitem").textContent(), "R1 greet() reads *.txt and *.md");
  await visit("/new");
  await page.getByLabel("Task").fill("A long task");
  await page.reload();
  assert.equal(await page.getByLabel("Task").inputValue(), "A long task");

  await visit("/runs/ask");
  assert.equal(await answer.inputValue(), "Welsh,");
  await answer.focus();
  await stage.vigil("answer", "ask", "English");
  await shows(card(page, "The manager has a question"), "Which name?");
  await page.keyboard.type(" not Breton");
  assert.deepEqual([await answer.inputValue(), await instruction.inputValue()], ["", "Welsh, not Breton"]);

  await answer.fill("Megan");
  await button(page, "Answer").click();
  await shows(card(page, "The manager has a question"), "Which font?");
  assert.deepEqual([await answer.inputValue(), await instruction.inputValue()], ["", "Welsh, not Breton"]);

  await button(page, "Forget the token").click();
  await button(page, "Sign out").click();
  assert.equal(await page.evaluate(() => sessionStorage.length), 0);
});

test("a new run's times are the device's, and a refusal is shown in the form's words", async (t) => {
  const { stage, page, visit } = await scene(t);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Emulation.setTimezoneOverride", { timezoneId: "Asia/Kathmandu" });
  await page.clock.setFixedTime("2999-01-01T06:00:00+05:45");
  await page.setViewportSize({ width: 390, height: 700 });
  await visit("/new");
  await page.getByLabel("Workspace", { exact: true }).fill(stage.workspace("late", success));
  await page.getByLabel("Begin").selectOption("from the queue");
  await page.getByLabel("Not before").fill("23:00");
  await page.getByLabel("Stop at").fill("07:00");
  await page.getByLabel("Working time").fill("8");
  await page.getByLabel("Task").fill("Work late");
  await page.keyboard.press("Control+Enter");
  await shows(page.getByRole("alert"), "needs a number and a unit");
  await page.getByLabel("Working time").fill("1 while");
  await page.keyboard.press("Control+Enter");
  await shows(page.getByRole("alert"), /^Working time: "1 while" is not a duration/);
  await page.waitForFunction(() => (document.querySelector("[role=alert]")?.getBoundingClientRect().bottom ?? NaN) < innerHeight);

  await page.getByLabel("Working time").clear();
  const answered = page.waitForResponse((response) => response.request().method() === "POST");
  await button(page, "Queue run").click();
  const { budget } = (await (await answered).json()) as { budget: { until: string } };
  await reaches(page, "Queued");
  const [listed] = JSON.parse(await stage.vigil("list", "--json")) as { queue: { at: string } }[];
  assert.deepEqual(
    [listed?.queue.at ?? "", budget.until].map(Date.parse),
    ["2999-01-01T23:00:00+05:45", "2999-01-02T07:00:00+05:45"].map(Date.parse),
  );
  await visit("/new");
  assert.equal(await page.getByLabel("Task").inputValue(), "");
});

test("the whole new-run form outlasts a reload, and starts the run that it shows", async (t) => {
  const { stage, page, visit } = await scene(t);
  stage.workspace("kept", success);
  await visit("/new");
  await page.getByLabel("Cost in USD").and(page.getByPlaceholder("50")).waitFor();
  const typed = { Task: "Greet", Workspace: "~/../src/kept", "Cost in USD": "3", "Working time": "8h", "Executor model": "big" };
  const chosen = { Access: "read-only", "Work in": "yes", Begin: "yes", "Manager effort": "high", "Reporter agent": "unpriced" };
  const field = (label: string) =>
    page
      .getByRole("textbox", { name: label })
      .or(page.getByRole("combobox", { name: label }))
      .or(page.getByRole("spinbutton", { name: label }));
  for (const [label, value] of Object.entries(typed)) await field(label).fill(value);
  for (const [label, value] of Object.entries(chosen)) await field(label).selectOption(value);
  await page.reload();
  for (const [label, value] of Object.entries({ ...typed, ...chosen }))
    assert.equal(await field(label).inputValue(), value, label);

  await field("Work in").selectOption("");
  await field("Reporter agent").selectOption("");
  const answered = page.waitForResponse((response) => response.request().method() === "POST");
  await button(page, "Queue run").click();
  const { workspace, mode, budget, roles } = (await (await answered).json()) as Run;
  assert.deepEqual(
    [workspace, mode, budget.cost_usd, budget.duration_seconds, roles.executor?.model, roles.manager?.effort],
    [stage.path("src/kept"), "read-only", 3, 8 * 3600, "big", "high"],
  );
  await page.getByRole("heading", { name: "Greet" }).waitFor();
  await visit("/new");
  assert.deepEqual([await field("Cost in USD").inputValue(), await field("Access").inputValue()], ["", ""]);
});

test("a follow-up to a run with a spent budget takes more with it", async (t) => {
  const { stage, page, visit } = await scene(t);
  const rules = [{ role: "reporter", answer: "It is done.", times: 1, cost_usd: 2 } as const, ...success];
  await stage.start("spent", "Greet", rules, "--max-rounds", "1", "--max-cost", "1");
  await visit("/runs/spent");
  await reaches(page, "Completed");
  const cap = page.getByLabel("Cost in USD, in all");
  assert.deepEqual([await page.getByLabel("More rounds").inputValue(), await cap.inputValue()], ["10", "4"]);
  await page.getByLabel("Follow-up").fill("sign it too");
  await cap.fill("1.5");
  await button(page, "Follow up").click();
  await shows(page.getByRole("alert"), /left as it was: the cost limit of 1\.5 USD.*more for Cost in USD/);
  await reaches(page, "Completed");
  await assertUsable(page);

  await cap.fill("5");
  await page.getByLabel("More rounds").fill("2");
  await button(page, "Follow up").click();
  await shows(group(page, "Round"), "2 of 3");
  await reaches(page, "Completed");
  await shows(group(page, "Cost"), "of $5.00");
  await shows(card(page, "Your instructions").getByRole("listitem"), "sign it too");
  assert.equal(await cap.count(), 0);
});

test("a run that the daily cap ended offers a higher one, and its cost leaves no part out in silence", async (t) => {
  const { stage, page, visit } = await scene(t);
  const rules = [{ role: "executor", answer: "Begun.", times: 1, cost_usd: 300 } as const, ...success];
  await stage.start("dear", "Greet", rules, "--max-cost", "0", "--manager-agent", "unpriced");
  await visit("/runs/dear");
  await reaches(page, "Incomplete");
  await shows(group(page, "Cost"), "at least $300.00");
  await shows(page.locator(".run-row"), "at least $300.00");
  await button(page, /up to \$400\.00 a day/).click();
  await reaches(page, "Completed");
});
