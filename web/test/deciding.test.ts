import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { assertUsable, button, card, phone, reaches, scene, shows } from "./support/browser";
import { auditor, executor, success } from "./support/script";

test("a run is published after its plan, taken back, brought back, archived and discarded, from a phone", async (t) => {
  const { stage, page, visit } = await scene(t, "", phone);
  await stage.vigil("run", "--id", "hi", "--workspace", stage.repository("shop", success), "--worktree", "Greet");
  await visit("/runs/hi");
  const dialog = page.getByRole("dialog");
  await shows(card(page, "Requirements"), `Proven on commit ${stage.git("src/shop", "rev-parse", "vigil/hi").slice(0, 12)}`);
  await assertUsable(page, "completed");
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download the patch").tap()]);
  assert.equal(readFileSync(await download.path(), "utf8"), await stage.vigil("diff", "hi"));

  await button(page, "Publish…").tap();
  await dialog.getByLabel("Branch").fill("greeting");
  await shows(dialog.getByRole("list", { name: "Plan" }), /to the branch greeting.*hello\.txt/s);
  await assertUsable(page, "publish");
  assert.equal(stage.git("remote.git", "branch", "--list", "greeting"), "");
  await button(dialog, "Publish").tap();
  await shows(card(page, "The work"), "is published as greeting");
  assert.equal(stage.git("remote.git", "show", "greeting:hello.txt"), "hello, world\n");

  const file = stage.path("state/work/hi/tree/hello.txt");
  await button(page, "Go back…").tap();
  await assertUsable(page, "restore");
  await button(dialog, "Go back").tap();
  await card(page, "Undone").waitFor();
  await assertUsable(page, "undone");
  assert.ok(!existsSync(file));
  await button(page, "Publish…").tap();
  await dialog.getByLabel("Even so").check();
  await shows(dialog.getByRole("list", { name: "Plan" }), /Files that it deletes:hello\.txt.*takes back all of the work/s);
  await button(dialog, "Cancel").tap();
  await button(page, "Undo going back").tap();
  await button(card(page, "Brought back"), "Prove it again").waitFor();
  assert.equal(await card(page, "Your instructions").getByRole("listitem").count(), 1);
  assert.ok(existsSync(file));

  await button(page, "Archive").tap();
  await button(page, "Take out of the archive").waitFor();
  assert.doesNotMatch(await stage.vigil("list"), /Greet/);
  await button(page, "Discard…").tap();
  await button(dialog, "Discard").tap();
  await page.getByText("No runs yet").waitFor();
  assert.equal(stage.git("src/shop", "show", "vigil/hi:hello.txt"), "hello, world\n");
});

test("work that exists nowhere else is discarded only when that is given up", async (t) => {
  const { stage, page, visit } = await scene(t, "", phone);
  const workspace = stage.repository("shop", [auditor(false), ...success]);
  await stage.vigil("run", "--detach", "--id", "hi", "--workspace", workspace, "--worktree", "--max-rounds", "1", "Greet");
  await visit("/runs/hi");
  await button(page, "Discard…").tap();
  const consent = page.getByLabel("Discard it even so");
  await consent.waitFor();
  assert.ok(await button(page, "Discard").isDisabled());
  assert.doesNotMatch(await page.getByRole("dialog").innerText(), /--/);
  await assertUsable(page, "discard");
  await consent.tap();
  await button(page, "Discard").tap();
  await page.getByText("No runs yet").waitFor();
});

test("two runs are combined on one branch", async (t) => {
  const { stage, page, visit } = await scene(t);
  const bye = executor([{ write: { path: "bye.txt", content: "bye" } }], { contains: "Say bye" });
  const workspace = stage.repository("shop", [bye, ...success]);
  for (const id of ["hi", "bye"]) await stage.vigil("run", "--id", id, "--workspace", workspace, "--worktree", `Say ${id}`);
  await visit("/runs/hi");
  await button(page, "Combine runs…").click();
  await page.getByLabel("bye: Say bye").check();
  await page.getByLabel("Name", { exact: true }).fill("both");
  await page.getByLabel("Checks", { exact: true }).fill("test -f bye.txt");
  await assertUsable(page, "combine");
  await button(page, "Combine").click();
  await shows(card(page, "Tasks"), "2 of 2 landed");
  await shows(page.locator(".run-row-task"), /^Merge hi, bye\.$/);
  await reaches(page, "Completed");
  await page.getByRole("link", { name: "Changes" }).click();
  await page.getByText("2 files changed").waitFor();
  assert.match(await stage.vigil("status", "both"), /passed +test -f bye\.txt/);
  const link = card(page, "Tasks").getByRole("link", { name: "bye" });
  await link.waitFor();
  await stage.vigil("rm", "bye", "--force");
  await link.waitFor({ state: "detached" });
});

test("an instruction is withdrawn, and the proof that it voided holds again", async (t) => {
  const { stage, page, visit } = await scene(t);
  await stage.vigil("run", "--id", "hi", "--workspace", stage.workspace("hi", success), "Greet");
  await stage.vigil("tell", "hi", "sign it");
  await visit("/runs/hi");
  await reaches(page, "No longer proven");
  await button(page, "Withdraw").click();
  await reaches(page, "Completed");
  assert.equal(await card(page, "Your instructions").getByText("sign it").count(), 0);
});

test("going back over your own edits can be undone, and a run that another waits for cannot be discarded even so", async (t) => {
  const { stage, page, visit } = await scene(t, "", phone);
  await stage.start("hi", "Greet", success);
  await visit("/runs/hi");
  await reaches(page, "Completed");
  stage.write("src/hi/mine.txt", "mine");
  const dialog = page.getByRole("dialog");
  await button(page, "Go back…").tap();
  await dialog.getByRole("combobox").selectOption("1");
  await button(dialog, "Go back").tap();
  await card(page, "Undone").waitFor();
  assert.ok(!existsSync(stage.path("src/hi/mine.txt")));
  await button(page, "Undo going back").tap();
  await card(page, "Brought back").waitFor();
  assert.ok(existsSync(stage.path("src/hi/mine.txt")));

  await stage.start("next", "Go on", success, "--after", "hi");
  await button(page, "Discard…").tap();
  await shows(dialog.getByRole("alert"), "is queued after run hi");
  assert.equal(await dialog.getByRole("checkbox").count(), 0);
  await button(dialog, "Cancel").tap();
  assert.match(await stage.vigil("report"), /stranded +next/);
});
