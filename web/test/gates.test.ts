import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import type { AnswerRequest } from "../src/api/generated";
import { assertUsable, button, card, group, inSight, reaches, scene, shows } from "./support/browser";
import { auditor, executor, greet, manager, success } from "./support/script";

test("a question raises the count and a notification, and is answered by a click or in words", async (t) => {
  const { stage, page, visit } = await scene(t);
  await page.addInitScript(`window.notices = []; window.Notification = class {
    static requestPermission = async () => "granted";
    constructor(title) { notices.push(title); }
  }`);
  await visit("/");
  await button(page, "Notify me when a run needs me").click();
  await page.getByText("No runs yet").waitFor();
  await stage.start("ask", "Greet", [
    manager({ next: "ask", question: "Which language?", choices: ["English", "Welsh"] }, { times: 1 }),
    manager({ next: "ask", question: "Which name?" }, { times: 1 }),
    ...success,
  ]);
  await page.getByRole("list", { name: "Needs you" }).getByRole("link").click();
  await page.waitForFunction(() => document.title === "(1) ask · vigil");
  assert.deepEqual(await page.evaluate("notices"), ["The manager has a question"]);
  await button(page, "Welsh").waitFor();
  await assertUsable(page);
  await button(page, "Welsh").click();

  await shows(card(page, "The manager has a question"), "Which name?");
  await page.keyboard.press("i");
  await page.keyboard.type("Megan");
  await button(page, "Answer").click();
  await reaches(page, "Completed");
  await shows(card(page, "Your instructions"), /Which language\?.*Welsh.*Which name\?.*Megan/);
  await page.waitForFunction(() => document.title === "ask · vigil");
});

test("a tool call is shown whole, and runs only if approved", async (t) => {
  const { stage, page, visit } = await scene(t, `[[policy.rules]]\nid = "careful"\ndecision = "ask"\ncommand = "touch *"`);
  const long = `touch approved # ${"x".repeat(5000)}\n#  the  end`;
  await stage.start("tool", "Greet", [executor([{ shell: long }, { shell: "touch denied" }, greet]), ...success]);
  await visit("/runs/tool");
  const gate = card(page, "Approve this tool call?");
  assert.equal(await gate.locator("pre").textContent(), long);
  await shows(gate, "careful");
  await shows(gate.getByRole("timer"), /\d+m \d+s/);
  await assertUsable(page);
  assert.ok(
    await gate.locator("pre").evaluate((box) => box.scrollHeight <= box.clientHeight && box.scrollWidth <= box.clientWidth),
  );
  assert.ok(!existsSync(stage.path("src/tool/approved")));
  await button(gate, "Approve").click();

  await shows(gate, "touch denied");
  await button(gate, "Deny").click();
  await reaches(page, "Completed");
  assert.ok(existsSync(stage.path("src/tool/approved")));
  assert.ok(!existsSync(stage.path("src/tool/denied")));
});

test("a stall offers to waive each open requirement, and a proof can wait for confirmation", async (t) => {
  const { stage, page, visit } = await scene(t, "confirm_completion = true");
  const findings = [
    { id: "R1", status: "met" },
    { id: "R2", status: "unmet" },
  ];
  await stage.start("stall", "Greet", [
    auditor(true, {}, { contains: "R2 is waived" }),
    auditor(false, { requirements: findings }),
    ...success,
  ]);
  await visit("/runs/stall");
  await button(page, "Waive R2").waitFor();
  assert.equal(await button(page, "Waive R1").count(), 0);
  const words = page.getByRole("textbox", { name: "Answer" });
  await words.fill("R2 was a mistake");
  await button(page, "Waive R2").click();
  await shows(card(page, "Your instructions").getByRole("listitem"), "R2 was a mistake");
  await button(page, "Complete the run").waitFor();
  await words.fill("One more thing");
  await page.getByText("Send what you wrote, or clear it").waitFor();
  assert.ok(await button(page, "Complete the run").isDisabled());
  await words.clear();
  await button(page, "Complete the run").click();
  await reaches(page, "Completed");
  await shows(card(page, "Worth knowing"), "R2 was waived");
});

test("words in a gate's box go with whichever button is pressed", async (t) => {
  const { stage, page, visit } = await scene(t);
  await stage.start("words", "Greet", [
    manager({ next: "ask", question: "Which language?", choices: ["English", "Welsh"] }, { times: 1 }),
    manager({ next: "blocked", reason: "There is no dictionary." }, { times: 1 }),
    auditor(false, {}, { times: 3 }),
    ...success,
  ]);
  await visit("/runs/words");
  for (const [label, words] of [
    ["Welsh", "as in the north"],
    ["Continue", "see the shelf"],
    ["Keep going", "try harder"],
  ] as const) {
    await button(page, label).waitFor();
    await page.getByRole("textbox", { name: "Answer" }).fill(words);
    await button(page, label).click();
  }
  await reaches(page, "Completed");
  const sent = await card(page, "Your instructions").locator("li .plain").allTextContents();
  assert.deepEqual(sent, ["Welsh\n\nas in the north", "see the shelf", "try harder"]);
  assert.equal(await page.getByLabel("Follow-up").inputValue(), "");
});

test("what is typed at a gate means what it does on the command line", async (t) => {
  const { stage, page, visit } = await scene(t, "confirm_completion = true");
  async function type(title: string, text: string) {
    await card(page, title).getByRole("textbox", { name: "Answer" }).fill(text);
    const [request] = await Promise.all([page.waitForRequest("**/answer"), button(page, "Answer").click()]);
    const { gate, ...sent } = request.postDataJSON() as AnswerRequest;
    assert.ok(gate);
    assert.deepEqual(sent, { text, typed: true });
  }
  await stage.start("typed", "Greet", [manager({ next: "blocked", reason: "No dictionary." }, { times: 1 }), ...success]);
  await visit("/runs/typed");
  await type("The run is blocked", "no");
  await reaches(page, "Stopped");
  await button(page, "Resume").click();

  await type("Proven. Complete the run?", "sign it too");
  await shows(card(page, "Your instructions").getByRole("listitem"), "sign it too");
  await shows(group(page, "Round"), /[3-9] of/);
  await type("Proven. Complete the run?", "yes");
  await reaches(page, "Completed");
  assert.deepEqual(await card(page, "Your instructions").locator("li .plain").allTextContents(), ["sign it too"]);
});

test("a retry shows the provider's words, counts down, is no work, and can be cut short", async (t) => {
  const { stage, page, visit } = await scene(t, `[retry]\nbase = "10m"`);
  await stage.start("retry", "Greet", [
    manager({}, { times: 1, fault: { kind: "rate_limit", message: "Slow down, please" } }),
    ...success,
  ]);
  await visit("/runs/retry");
  const retry = card(page, "Waiting for scripted");
  await shows(retry, /Slow down, please.*attempt 1 of 8/s);
  const first = await retry.getByRole("timer").innerText();
  assert.match(first, /^\d+m \d+s$/);
  await retry.getByRole("timer").filter({ hasNotText: first }).waitFor();
  await shows(group(page, "Round"), /[1-9]s waiting for providers/);
  await button(retry, "Resume with changes…").waitFor();
  await assertUsable(page);
  await button(retry, "Try now").click();
  await reaches(page, "Completed");
  await page.getByRole("link", { name: "Report" }).click();
  const figures = async (name: string) => (await group(page, name).innerText()).match(/\d+s (working|waiting for providers)/g);
  const reported = await figures("Time and cost");
  assert.equal(reported?.length, 2);
  assert.deepEqual(await figures("Round"), reported);
});

test("a failed provider is replaced from its gate", async (t) => {
  const { stage, page, visit } = await scene(t);
  await stage.start("key", "Greet", [manager({}, { times: 1, fault: { kind: "bad_key" } }), ...success]);
  await page.setViewportSize({ width: 390, height: 660 });
  await visit("/runs/key");
  await button(page, "Use another agent or model…").click();
  await page.getByLabel("Manager agent").and(page.locator(":focus")).waitFor();
  await inSight(button(page, "Resume"));
  await page.getByLabel("Manager agent").selectOption("unpriced");
  await button(page, "Resume").click();
  await reaches(page, "Completed");
  await button(page, /Manager's steps · unpriced/).waitFor();
});
