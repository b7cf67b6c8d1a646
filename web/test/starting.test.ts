import assert from "node:assert/strict";
import { test } from "node:test";
import type { Run } from "../src/api/generated";
import { assertUsable, button, card, phone, reaches, scene, scrolled, shows } from "./support/browser";
import { executor, success } from "./support/script";

test("a start whose answer was lost makes one run across a reload, and a slow one wipes nothing", async (t) => {
  const { stage, page, visit } = await scene(t, "", phone);
  const runs = async () => (JSON.parse(await stage.vigil("list", "--json")) as Run[]).map(({ task }) => task).sort();
  const task = page.getByLabel("Task");
  await visit("/new");
  await task.fill("First");
  await page.getByLabel("Workspace", { exact: true }).fill(stage.workspace("once", success));
  await page.route("**/runs", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(page, "Start run").tap();
  await shows(page.getByRole("alert"), "cannot be reached");
  await page.reload();
  await button(page, "Start run").tap();
  await reaches(page, "Completed");
  assert.deepEqual(await runs(), ["First"]);

  await visit("/new");
  await task.fill("Second");
  await page.getByLabel("Workspace", { exact: true }).fill(stage.workspace("slow", success));
  await page.route("**/runs", (route) => task.fill("Third").then(() => route.continue()), { times: 1 });
  await button(page, "Start run").tap();
  await page.getByText("The first one has started").waitFor();
  assert.deepEqual([await task.inputValue(), await runs()], ["Third", ["First", "Second"]]);
});

test("the form starts a named run on a base, remembers the project, and copies a run", async (t) => {
  const { stage, page, visit } = await scene(t);
  const workspace = stage.repository("shop", success);
  const field = (label: string) => page.getByLabel(label, { exact: true });
  await visit("/new");
  const typed = {
    Task: "Greet",
    Workspace: workspace,
    Name: "hello",
    Setup: "true",
    "Start from": "main",
    Checks: "test -f hello.txt",
  };
  for (const [label, value] of Object.entries({ ...typed, "Parts at a time": "3" })) await field(label).fill(value);
  await assertUsable(page, "new-run");
  await button(page, "Start run").click();
  await reaches(page, "Completed");
  await shows(card(page, "The work"), "vigil/hello");

  await visit("/new");
  await field("Workspace").fill(workspace);
  await field("Task").click();
  const kept = async () => Promise.all(["Setup", "Checks", "Parts at a time", "Name"].map((label) => field(label).inputValue()));
  assert.deepEqual(await kept(), ["true", "test -f hello.txt", "3", ""]);
  await field("Task").fill("Half a thought");
  await field("Setup").clear();
  await visit("/runs/hello");
  await button(page, "Copy to a new run").click();
  await button(page, "Replace it").click();
  assert.deepEqual([await field("Task").inputValue(), ...(await kept())], ["Greet", "true", "test -f hello.txt", "3", ""]);
});

test("each queued run says what it waits for, in the device's zone, and a stranded one needs attention", async (t) => {
  const { stage, page, visit } = await scene(t, "", { ...phone, timezoneId: "Asia/Kathmandu", locale: "en-GB" });
  await stage.start("busy", "Be busy", [executor([stage.hold("never")]), ...success]);
  await stage.start("timed", "Begin late", success, "--at", "2999-01-01T00:00:00Z");
  await stage.start("next", "Come after", success, "--after", "busy");
  await stage.vigil("run", "--queue", "--id", "same", "--workspace", stage.path("src/busy"), "Share the place");
  await visit("/");
  const queue = page.getByRole("list", { name: "In the queue" });
  for (const words of ["05:45", "for run busy to be proven", "for run busy to leave the workspace"]) await shows(queue, words);
  await stage.vigil("stop", "same");
  await stage.vigil("abort", "busy");
  await shows(page.getByRole("list", { name: "Needs attention" }), /Come after.*will not start by itself.*Stranded/);
  await assertUsable(page, "queue");
});

test("search covers whole tasks and branches, filters narrow it, and Back keeps the place", async (t) => {
  const { stage, page, visit } = await scene(t, "", phone);
  await stage.vigil(
    "run",
    "--id",
    "deep",
    "--workspace",
    stage.repository("shop", success),
    "--worktree",
    `${"Long ".repeat(99)}zebra`,
  );
  for (let n = 0; n < 12; n++) await stage.start(`later${n}`, `Task ${n}`, [], "--at", "2999-01-01 01:00");
  await visit("/");
  const rows = page.locator(".run-row");
  await rows.last().scrollIntoViewIfNeeded();
  await rows.nth(12).scrollIntoViewIfNeeded();
  const place = await scrolled(page);
  assert.ok(place > 0);
  await rows.last().tap();
  await reaches(page, "Completed");
  await page.goBack();
  await page.waitForFunction((y) => Math.round(scrollY) === y, place);

  const leaves = async (text: string) => {
    await rows.nth(1).waitFor({ state: "detached" });
    await shows(rows, text);
    await button(page, /Show all runs/).tap();
    await rows.nth(12).waitFor();
  };
  for (const word of ["zebra", "vigil/deep"]) {
    await page.getByRole("searchbox").fill(word);
    await leaves("Long Long");
  }
  await page.getByLabel("State").selectOption("Finished");
  await leaves("Long Long");
  await page.getByLabel("Project").selectOption("later7");
  await leaves("Task 7");
});
