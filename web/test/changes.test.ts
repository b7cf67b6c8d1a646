import assert from "node:assert/strict";
import { test } from "node:test";
import { assertUsable, button, group, inSight, reaches, scene, shows } from "./support/browser";
import { executor, greet, success } from "./support/script";

const program = (word: string, n: number) => `package main

/* A comment
   of two ${word} lines */
func greet() string { return "<b>${word}</b>" }
${word === "old" ? "var" : "const"} limit = ${n}
`;

test("a diff is coloured, and names modes, links and renames", async (t) => {
  const { stage, page, visit } = await scene(t);
  stage.write("src/diff/main.go", program("old", 1));
  stage.write("src/diff/run.sh", "echo hello\n");
  stage.write("src/diff/before.txt", "moved as it is\n");
  const steps = [
    { write: { path: "main.go", content: program("new", 2) } },
    { shell: "chmod +x run.sh && ln -s main.go latest && mv before.txt after.txt" },
    stage.hold("work"),
  ];
  await stage.start("diff", "Greet", [executor(steps), ...success]);
  await visit("/runs/diff/changes");
  await shows(group(page, "Now"), "chmod");
  await page.getByText("No file had changed by then.").waitFor();
  await page.getByText("As of the last checkpoint").waitFor();
  stage.release("work");
  await reaches(page, "Completed");

  const changes = page.locator(".change");
  await shows(changes, /before\.txt → after\.txt\s*renamed/);
  await shows(changes, /latest\s*symbolic link\s*added/);
  await shows(changes, /run\.sh\s*plain file → executable.*now executable/);
  assert.equal(await changes.count(), 4);
  assert.equal(await page.getByText("As of the last checkpoint").count(), 0);
  const added = changes.filter({ hasText: "package main" }).locator("[data-kind=added] .plain");
  assert.deepEqual(await added.allTextContents(), program("new", 2).split("\n").slice(3, 6));
  const tokens = async (type: string) => (await added.locator(`[data-token=${type}]`).allTextContents()).join("");
  assert.deepEqual([await tokens("comment"), await tokens("string")], ["   of two new lines */", '"<b>new</b>"']);
  assert.match(await tokens("keyword"), /^func.*return/);
  await assertUsable(page);

  await button(page, /main\.go/).click();
  await button(page, "Collapse all").click();
  await page.locator(".patch").first().waitFor({ state: "detached" });
  await button(page, "Expand all").click();
  await added.first().waitFor();
  assert.equal(await changes.locator("[aria-expanded=true]").count(), 4);
});

test("a link to a view lands on it", async (t) => {
  const { stage, page, visit } = await scene(t);
  await stage.start("far", "Greet", [executor([greet], { cost_usd: 1 }), ...success]);
  await visit("/runs/far");
  await reaches(page, "Completed");
  for (const width of [390, 1360]) {
    await page.setViewportSize({ width, height: 660 });
    for (const view of ["changes", "files"]) {
      await page.goto("about:blank");
      await page.goto(`${stage.url}/#/runs/far/${view}`);
      await page.getByRole("img", { name: /Cost over time/ }).waitFor();
      await inSight(button(page, /hello\.txt/));
    }
  }
});
