import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { assertUsable, button, group, reaches, scene, shows } from "./support/browser";
import { auditor, executor, manager } from "./support/script";

test("a split run is one row, whose plan is reviewed and whose tasks lead to their runs", async (t) => {
  const { stage, page, visit } = await scene(t);
  const tasks = ["hello", "bye"].map((id) => ({ id, task: `Say ${id}.`, acceptance: ["It is said", "Nothing else is"] }));
  const workspace = stage.workspace("list", [
    manager({ next: "split", tasks }),
    executor([{ write: { path: "hello.txt", content: "hello" } }], { contains: "<step>\nSay hello" }),
    executor([stage.hold("bye"), { write: { path: "bye.txt", content: "bye" } }]),
    auditor(true, { reply: "Both are said." }),
  ]);
  for (const args of ["init -q", "add .", "commit -qm First"]) {
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@localhost", ...args.split(" ")], { cwd: workspace });
  }
  await stage.vigil("run", "--detach", "--id", "list", "--workspace", workspace, "--parallel", "2", "--review-plan", "Greet");
  await visit("/runs/list");
  await button(page, "Go ahead").click();

  const list = group(page, "Tasks: 1 of 2 landed");
  await shows(list, "Round 1, executor");
  await shows(page.locator(".run-row"), "1 of 2 tasks landed");
  assert.equal(await page.locator(".run-row").count(), 1);
  await assertUsable(page);

  await list.getByRole("link", { name: "bye" }).click();
  await page.getByText("This run is a task of").waitFor();
  await reaches(page, "Running");
  stage.release("bye");
  await reaches(page, "Completed");
  await page.getByRole("link", { name: "list", exact: true }).click();
  await group(page, "Tasks: 2 of 2 landed").waitFor();
  await reaches(page, "Completed");
});
