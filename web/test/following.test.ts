import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { delimiter } from "node:path";
import { test } from "node:test";
import { assertUsable, button, card, phone, reaches, scene, shows } from "./support/browser";
import { auditor, executor, success } from "./support/script";

test("a followed pull request shows what it called for, and can be given more budget or left alone", async (t) => {
  const { stage, page, visit } = await scene(t, "", phone);
  await stage.killServer();
  stage.write("bin/gh", "#!/bin/sh\necho 'the forge is away' >&2; exit 1\n");
  chmodSync(stage.path("bin/gh"), 0o755);
  stage.env.PATH = [stage.path("bin"), process.env.PATH].join(delimiter);

  const reply = "It now ends with a full stop, in `hello.txt`.";
  const findings = ["R1", "R2", "P1", "P2"].map((id) => ({ id, status: "met", evidence: "looked" }));
  const rules = [
    executor([stage.hold("fix"), { write: { path: "hello.txt", content: "hello, world.\n" } }], { round: 2 }),
    auditor(true, { requirements: findings.map((f) => (f.id === "P1" ? { ...f, outcome: "fixed", reply } : f)) }, { round: 2 }),
  ];
  const workspace = stage.repository("shop", [...rules, ...success]);
  await stage.vigil("run", "--id", "pr", "--worktree", "--workspace", workspace, "Greet");
  const url = "https://forge.invalid/shop/app/pull/7";
  const commit = stage.git("src/shop", "rev-parse", "vigil/pr").trim();
  stage.record("pr", "published", { commit, remote: "origin", opened: true, pull_request: url });
  stage.record("pr", "followed", { following: true });
  const feedback = [
    { kind: "thread", key: "t", subject: "review thread on hello.txt:1", text: "End it with a full stop.", reply_to: "1" },
    { kind: "ci", key: "c", subject: "failure of the CI job lint", text: "hello.txt: no full stop" },
  ];
  stage.record("pr", "commanded", { id: "feedback", verb: "resume", feedback });
  await stage.serve();

  await visit("/runs/pr");
  const shown = card(page, "Pull request");
  await shows(shown, /Review thread on hello.txt:1 · open.*Failure of the CI job lint · open/);
  assert.equal(await shown.getByRole("link", { name: "#7" }).getAttribute("href"), url);
  stage.release("fix");
  await reaches(page, "Completed");
  await shows(shown, `fixed, and the reply is not posted yet${reply}`);
  await shows(shown, "followed (1 of 5 follow-ups)");
  await shows(card(page, "Worth knowing"), "the forge is away");
  await assertUsable(page, "following");

  await button(page, "Change the budget…").tap();
  await page.getByRole("dialog").getByLabel("Cost in USD", { exact: true }).fill("75");
  await page
    .getByRole("dialog")
    .getByRole("button", { name: /^Change/ })
    .tap();
  await shows(page.getByRole("group", { name: "Cost" }), "of $75.00");
  await button(shown, "Stop following").tap();
  await shows(shown, "no longer followed");
  await reaches(page, "Completed");
});
