import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { assertUsable, button, card, group, inSight, phone, reaches, scene, shows } from "./support/browser";
import { auditor, executor, greet, manager, success } from "./support/script";

const careful = `[[policy.rules]]\nid = "careful"\ndecision = "ask"\ncommand = "touch *"`;
const asking = "Approve this tool call?";

test("a second tap does not approve the next call, and a call can be allowed for good or denied with a reason", async (t) => {
  const { stage, page, visit } = await scene(t, careful, phone);
  const calls = ["one", "two", "two", "three"].map((name) => ({ shell: `touch ${name}` }));
  await stage.start("taps", "Greet", [executor([...calls, greet], { times: 1 }), ...success]);
  await page.clock.install();
  await visit("/runs/taps");
  const approve = button(page, "Approve");
  await approve.tap({ trial: true });
  await page.clock.pauseAt(Date.now() + 60_000);
  await approve.tap();
  // The page's clock moves only when told to, so the second tap comes within half a second however slow the machine is.
  const second = card(page, asking).filter({ hasText: "touch two" });
  while (!(await second.count())) await page.clock.runFor(20);
  await page.clock.runFor(500);
  await approve.tap({ force: true });
  assert.ok(await approve.isDisabled());
  await page.clock.resume();
  await shows(second, /Approve lets it run once.*Always allow.*Deny tells the agent/);
  assert.deepEqual([existsSync(stage.path("src/taps/one")), existsSync(stage.path("src/taps/two"))], [true, false]);

  await button(page, "Always allow").tap();
  await shows(card(page, asking), "touch three");
  await page.getByLabel("Reason").fill("two is enough");
  await assertUsable(page, "tool-gate");
  await button(page, "Deny").tap();
  await reaches(page, "Completed");
  await shows(card(page, "Your instructions"), "two is enough");
  assert.equal(stage.journal("taps").filter(({ type }) => type === "gate_opened").length, 3);
  assert.ok(!existsSync(stage.path("src/taps/three")));
});

test("a denial that comes after another tab's approval says so", async (t) => {
  const { stage, page, visit } = await scene(t, careful, phone);
  await stage.start("late", "Greet", [executor([{ shell: "touch it" }, stage.hold("on")]), ...success]);
  await visit("/runs/late");
  await page.route("**/answer", async (route) => {
    await stage.vigil("answer", "late", "--gate", "g1");
    await card(page, asking).waitFor({ state: "detached" });
    await route.continue();
  });
  await button(page, "Deny").tap();
  await shows(page.getByRole("alert"), "Already approved elsewhere");
  await inSight(page.getByRole("alert"));
  await assertUsable(page, "late-refusal");
});

test("a held write is shown as a diff", async (t) => {
  const { stage, page, visit } = await scene(t, `[[policy.rules]]\ndecision = "ask"\npath = "**/limits.txt"`, phone);
  stage.write("src/write/limits.txt", "stays\nlimit = 1\n");
  await stage.start("write", "Greet", [executor([{ write: { path: "limits.txt", content: "stays\nlimit = 9\n" } }]), ...success]);
  await visit("/runs/write");
  await shows(card(page, asking).locator("[data-kind=removed]"), "limit = 1");
  assert.deepEqual(await card(page, asking).locator("[data-kind=added] .plain").allTextContents(), ["limit = 9"]);
  await assertUsable(page, "held-write");
});

test("a question is shown as written, and stays in view", async (t) => {
  const { stage, page, visit } = await scene(t, "", phone);
  const question = "Keep pkg/__init__.py and `src/*.go, lib/*.go`?";
  await stage.start("ask", "Greet", [manager({ next: "ask", question }, { steps: [stage.hold("ask")] })]);
  await visit("/runs/ask");
  await reaches(page, "Running");
  await page.getByRole("link", { name: "Report" }).tap();
  await inSight(group(page, "Proof"));
  stage.release("ask");
  const reminder = button(page, /Needs you: The manager has a question/);
  await inSight(reminder);
  await inSight(group(page, "Proof"));
  await reminder.tap();
  const asked = card(page, "The manager has a question").locator("p.plain");
  await inSight(asked);
  assert.equal(await asked.textContent(), question);
});

test("a waiver may have a reason", async (t) => {
  const { stage, page, visit } = await scene(t, "", phone);
  await stage.start("stall", "Greet", [auditor(true, {}, { contains: "R2 is waived" }), auditor(false), ...success]);
  await visit("/runs/stall");
  await card(page, "The run has stalled").getByLabel("Answer").fill("waive R2, no credentials");
  await button(page, "Answer").tap();
  await reaches(page, "Completed");
  await shows(card(page, "Worth knowing"), "R2 was waived");
  await shows(card(page, "Your instructions"), "no credentials");
});

test("a gate names the variable or the file to correct, and trying again spends no round", async (t) => {
  const { stage, page, visit } = await scene(t, "", phone);
  stage.env.ANTHROPIC_API_KEY = "dummy-provider-key";
  await stage.start("key", "Greet", [manager({}, { fault: { kind: "bad_key" } })]);
  stage.write("src/site/.vigil/config.toml", `[services.web]\ncommand = 'srve'\nready = 'false'`);
  await stage.start("site", "Greet", success);
  await stage.start("check", "Greet", success, "--check", "./check.sh");
  await visit("/runs/key");
  await shows(card(page, "The agent is unavailable"), "Correct ANTHROPIC_API_KEY");
  await assertUsable(page, "key-gate");
  await visit("/runs/site");
  await shows(card(page, "A service is down"), `[services.web] in ${stage.path("src/site/.vigil/config.toml")}`);

  await visit("/runs/check");
  await shows(card(page, "A check cannot start"), `Put the script of ./check.sh in ${stage.path("src/check")}`);
  for (let tries = 0; tries < 2; tries++) await Promise.all([page.waitForResponse("**/answer"), button(page, "Try again").tap()]);
  await button(page, "Try again").tap({ trial: true });
  assert.deepEqual(
    stage.journal("check").filter(({ type }) => type === "episode_started"),
    [],
  );
});

test("a server without the run's key says who would pay, and what its button does", async (t) => {
  const { stage, page, visit } = await scene(t, "", phone);
  stage.env.ANTHROPIC_API_KEY = "dummy-provider-key";
  await stage.start("key", "Greet", [executor([stage.hold("on"), greet]), ...success]);
  await visit("/runs/key");
  await button(page, "Stop").tap();
  await button(page, "Resume with changes…").tap();
  await page.getByLabel("Manager agent").selectOption("unpriced");
  await page.keyboard.press("Escape");
  await button(page, "Resume with changes…").tap();
  assert.equal(await page.getByLabel("Manager agent").inputValue(), "unpriced");
  await button(page, "Resume").last().tap();
  const gate = card(page, "The environment has changed");
  await shows(gate, "ANTHROPIC_API_KEY was set when the run started");
  await shows(gate, "is to be paid for by an API key");
  await shows(gate, "Accept restarts the run with the server's variables");
  await assertUsable(page, "environment-gate");
  stage.release("on");
  await stage.vigil("resume", "key");
  await reaches(page, "Completed");
});
