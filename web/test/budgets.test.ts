import assert from "node:assert/strict";
import { test } from "node:test";
import type { Run } from "../src/api/generated";
import { assertUsable, button, card, group, phone, reaches, scene, shows } from "./support/browser";
import { auditor, executor, greet, success } from "./support/script";

test("a budget is read as it was meant, or refused", async (t) => {
  const { stage, page, visit } = await scene(t, "", phone);
  await visit("/new");
  await page.getByLabel("Task").fill("Greet");
  await page.getByLabel("Workspace", { exact: true }).fill(stage.workspace("sums", [executor([stage.hold("on")]), ...success]));
  await page.getByLabel("Tokens").fill("2M");
  const cost = page.getByLabel("Cost in USD", { exact: true });
  for (const [typed, refusal] of [
    ["0", "0 would let the run do nothing"],
    ["1,000", "is not clear"],
  ] as const) {
    await cost.fill(typed);
    await button(page, "Start run").tap();
    await shows(page.getByRole("alert"), refusal);
  }
  await cost.fill("2,50");
  const [response] = await Promise.all([page.waitForResponse("**/runs"), button(page, "Start run").tap()]);
  const { budget } = (await response.json()) as Run;
  assert.deepEqual([budget.cost_usd, budget.tokens], [2.5, 2e6]);

  await button(page, "Change the budget…").tap();
  await cost.fill("500");
  await button(page, "Cancel").tap();
  await button(page, "Change the budget…").tap();
  assert.equal(await cost.inputValue(), "");
  await cost.fill("$7");
  await page.getByLabel("Working time").fill("1,5 hours");
  await assertUsable(page, "budget");
  await button(page, "Change it").tap();
  await shows(group(page, "Cost"), "of $7.00");
  await reaches(page, "Running");
});

test("a resume that leaves no room for work names every spent limit", async (t) => {
  const { stage, page, visit } = await scene(t, "", phone);
  const rules = [auditor(false, {}, { cost_usd: 1 }), ...success];
  await stage.start("spent", "Greet", rules, "--max-rounds", "2", "--max-cost", "2");
  await visit("/runs/spent");
  await button(page, "Resume with changes…").tap();
  await page.getByRole("textbox", { name: "Rounds" }).fill("1");
  await page.getByLabel("Cost in USD", { exact: true }).fill("1");
  await button(page, "Resume").tap();
  await shows(page.getByRole("alert"), /cost limit.*round limit/s);
  assert.doesNotMatch(await page.getByRole("alert").innerText(), /--|max_/);
  await assertUsable(page, "resume");
  await shows(group(page, "Round"), "2 of 2");
});

test("a deadline does not hide a stall, and words at a proof ask for a budget first", async (t) => {
  const { stage, page, visit } = await scene(t, "confirm_completion = true", phone);
  await stage.start("stall", "Greet", [auditor(false), ...success]);
  await stage.start("proof", "Greet", success, "--max-rounds", "1");
  await visit("/runs/stall");
  await card(page, "The run has stalled").waitFor();
  const headers = { Authorization: `Bearer ${stage.env.VIGIL_TOKEN}` };
  const until = new Date(Date.now() + 3000).toISOString();
  assert.ok((await page.request.post(`${stage.url}/api/v1/runs/stall/budget`, { headers, data: { until } })).ok());
  await shows(card(page, "Incomplete"), /time limit.*stall gate: 3 rounds/s);

  await visit("/runs/proof");
  const gate = card(page, "Proven. Complete the run?");
  assert.equal(await gate.getByRole("textbox").first().getAttribute("name"), "rounds");
  await assertUsable(page, "confirm-spent");
  await assert.rejects(stage.vigil("tell", "proof", "sign it"), /round/);
  await gate.getByLabel("Answer").fill("sign it too");
  await button(gate, "Answer").tap();
  await shows(group(page, "Round"), "2 of 11");
  await button(page, "Complete the run").waitFor();
});

test("the day's spend stands against its cap, and says what is not known", async (t) => {
  const { stage, page, visit } = await scene(t);
  await visit("/night");
  await page.getByText("No run was active").waitFor();
  await stage.start("part", "Greet", [executor([greet], { cost_usd: 3 }), ...success], "--manager-agent", "unpriced");
  await page.getByText(/1 completed\. Cost: at least \$3\.00/).waitFor();
  await visit("/");
  await shows(group(page, "The day's spend"), "at least $3.00 of $200.00");
});
