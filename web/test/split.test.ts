import assert from "node:assert/strict";
import { test } from "node:test";
import { assertUsable, button, card, phone, reaches, scene, shows } from "./support/browser";
import { auditor, executor, manager } from "./support/script";

test("a split run is one row, whose plan is reviewed and whose tasks lead to their runs", async (t) => {
  const { stage, page, visit } = await scene(t);
  const tasks = ["hello", "bye"].map((id) => ({ id, task: `Say ${id}.`, acceptance: ["It is said", "Nothing else is"] }));
  const workspace = stage.repository("list", [
    manager({ next: "split", tasks }),
    executor([{ write: { path: "hello.txt", content: "hello" } }], { contains: "<step>\nSay hello" }),
    executor([stage.hold("bye"), { write: { path: "bye.txt", content: "bye" } }]),
    auditor(true, { reply: "Both are said." }),
  ]);
  await stage.vigil("run", "--detach", "--id", "list", "--workspace", workspace, "--parallel", "2", "--review-plan", "Greet");
  await visit("/runs/list");
  await shows(card(page, "Is this the right plan?"), /Say hello.*Done when: It is said; Nothing else is.*Say bye/s);
  await assertUsable(page, "plan-gate");
  await page.getByLabel("Answer").fill("Keep it short");
  await page.getByText("Send what you wrote, or clear it").waitFor();
  await button(page, "Answer").click();

  const list = card(page, "Tasks");
  await shows(list.getByRole("list", { name: "Landed" }), "hello");
  await shows(list, "Round 1, executor");
  await shows(page.locator(".run-row"), "1 of 2 tasks landed");
  assert.equal(await page.locator(".run-row").count(), 1);
  await assertUsable(page);

  await list.getByRole("link", { name: "bye" }).click();
  await page.getByText("This run is a task of").waitFor();
  await reaches(page, "Running");
  stage.release("bye");
  await reaches(page, "Completed");
  assert.equal(await button(page, "Follow up").count(), 0);
  await page.getByRole("link", { name: "list", exact: true }).click();
  await shows(list, "2 of 2 landed");
  await reaches(page, "Completed");
});

test("a board of 200 tasks shows what waits on what, and what is parked", async (t) => {
  const { stage, page, visit } = await scene(t);
  const task = (id: string, after: string[] = []) => ({
    id,
    task: `Do ${id}.`,
    acceptance: ["It is done", "Nothing else is"],
    after,
  });
  const tasks = [
    task("base"),
    task("bad"),
    task("slow", ["base"]),
    ...Array.from({ length: 197 }, (_, n) => task(`t${n}`, ["slow"])),
  ];
  const workspace = stage.repository("many", [
    manager({ next: "blocked", reason: "There is no key." }, { contains: "Do bad.", round: 2 }),
    manager({ next: "split", tasks }, { times: 1 }),
    executor([stage.hold("never")], { contains: "<step>\nDo slow" }),
    executor([{ shell: "true" }], { contains: "<step>\nDo bad" }),
    executor([{ write: { path: "base.txt", content: "base" } }]),
    auditor(false, {}, { contains: "<step>\nDo bad" }),
    auditor(true),
  ]);
  await stage.vigil("run", "--detach", "--id", "many", "--workspace", workspace, "--parallel", "2", "Do it all");
  await visit("/runs/many");
  const column = (name: string) => page.getByRole("list", { name, exact: true });
  await shows(column("Landed"), "base");
  await shows(column("Parked"), "There is no key");
  await shows(column("At work"), "After base (landed)");
  await shows(column("Waiting"), "After slow");
  await assertUsable(page, "board");
  await button(page, "Show all 197").click();
  await shows(column("Waiting"), "Do t196");
  await column("Parked").getByRole("link").click();
  await page.getByRole("link", { name: "See why, and go on, from run many" }).waitFor();
});

test("what is being typed stays in place while tasks land above it", async (t) => {
  const { stage, page, visit } = await scene(t, "", phone);
  const tasks = ["a", "b", "c", "d"].map((id) => ({
    id,
    task: `Do ${id}.`,
    acceptance: ["Done", "No more"],
    after: id === "a" ? [] : ["a"],
  }));
  const workspace = stage.repository("four", [
    manager({ next: "split", tasks }, { times: 1 }),
    executor([stage.hold("a"), { shell: "touch a" }], { contains: "<step>\nDo a" }),
    executor([stage.hold("never")]),
    auditor(true),
  ]);
  await stage.vigil("run", "--detach", "--id", "four", "--workspace", workspace, "--parallel", "3", "Do it all");
  await visit("/runs/four");
  await shows(page.getByRole("list", { name: "At work" }), "Round 1, executor");
  const box = page.getByLabel("Instruction", { exact: true });
  await box.fill("Half a thought");
  await box.evaluate((element) => element.scrollIntoView({ block: "center" }));
  const top = () =>
    box.evaluate(async (element) => (await new Promise(requestAnimationFrame), element.getBoundingClientRect().top));
  const before = await top();
  stage.release("a");
  await shows(page.getByRole("list", { name: "At work" }), /(Round 1, executor.*){3}/s);
  const after = await top();
  assert.ok(Math.abs(after - before) < 4, `it moved from ${before} to ${after}`);
});
