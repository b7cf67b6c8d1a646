import assert from "node:assert/strict";
import { test } from "node:test";
import type { Locator } from "playwright-core";
import { assertUsable, button, card, group, reaches, scene, shows } from "./support/browser";
import { executor, success } from "./support/script";

async function assertNotGreen(...parts: Locator[]): Promise<void> {
  for (const part of parts) {
    await part.waitFor();
    assert.equal(await part.locator("[data-tone=good]").count(), 0, String(part));
  }
}

for (const [cause, command, title, words, again] of [
  ["restored", ["restore", "lapsed", "--round", "0"], "Undone", "taken back to the start", "Work on from here"],
  ["given an instruction", ["tell", "lapsed", "sign it too"], "No longer proven", "after the proof", "Resume"],
] as const) {
  test(`a completed run that is then ${cause} is no longer proven anywhere, until it is resumed`, async (t) => {
    const { stage, page, visit } = await scene(t);
    await stage.start("lapsed", "Greet", success, "--check", "cat hello.txt");
    await visit("/runs/lapsed/report");
    await reaches(page, "Completed");
    await shows(group(page, "Proven"), "2 of 2");
    await stage.vigil(...command);

    await reaches(page, "No longer proven");
    await shows(card(page, title), words);
    await shows(group(page, "Now"), "No longer proven");
    await shows(group(page, "Proven"), "0 of 2");
    await shows(page.locator(".report h2"), "No longer proven");
    await shows(page.getByRole("list", { name: "Needs attention" }), "No longer proven");
    await page.waitForFunction(() => document.title === "(1) lapsed · vigil");
    const parts = [".run-header", ".overview", ".report", ".run-row"].map((selector) => page.locator(selector));
    await assertNotGreen(card(page, "Requirements"), ...parts);
    await assertUsable(page);

    await visit("/night");
    await page.getByText("1 run in the last 24 hours: 1 no longer proven.").waitFor();
    await shows(page.getByRole("list", { name: "Reports" }), "No longer proven");
    await assertNotGreen(page.getByRole("main"));

    await visit("/runs/lapsed");
    assert.equal(await page.locator(".button.primary").filter({ hasText: "Work on" }).count(), 0);
    await button(page, again).click();
    await reaches(page, "Completed");
    await shows(group(page, "Proven"), "2 of 2");
  });
}

test("verdicts and checks are out of date once a follow-up has changed the files", async (t) => {
  const { stage, page, visit } = await scene(t);
  const deletion = executor([{ shell: "rm hello.txt" }, { shell: "echo deleted" }, stage.hold("never")], { round: 2 });
  await stage.start("stale", "Greet", [deletion, ...success], "--check", "cat hello.txt");
  await visit("/runs/stale/report");
  await reaches(page, "Completed");
  await page.getByLabel("Follow-up").fill("tidy up");
  await button(page, "Follow up").click();
  await shows(group(page, "Now"), "echo deleted");
  await button(page, "Stop").click();
  await reaches(page, "Stopped");

  await shows(group(page, "Proven"), /0 of 2 requirements.*2 out of date/);
  await shows(card(page, "Requirements"), /R1.*out of date.*R2.*out of date.*cat hello\.txt passed, out of date/);
  await shows(group(page, "Proof"), /R1.*out of date.*R2.*out of date/);
  await shows(group(page, "Check results"), "passed, out of date");
  await shows(page.locator(".run-row"), "2/2 out of date");
  await assertNotGreen(group(page, "Proven"), card(page, "Requirements"), page.locator(".report"), page.locator(".run-row"));
  await assertUsable(page);
});
