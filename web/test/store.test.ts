import assert from "node:assert/strict";
import { test } from "node:test";
import { assertUsable, button, card, phone, reaches, scene, shows } from "./support/browser";
import { executor, greet, manager, success } from "./support/script";
import { Stage } from "./support/stage";

test("a store's runs say which machine has them, take answers, and can be taken over or left to a fleet", async (t) => {
  const poll = `store_poll = "100ms"`;
  const { stage, page, visit } = await scene(t, poll, phone);
  const far = new Stage(poll);
  t.after(() => far.close());
  far.env.VIGIL_MACHINE = "attic";
  const store = far.path("store.git");
  far.git("", "init", "-q", "--bare", store);
  const rules = [
    manager({ next: "ask", question: "Which language?", choices: ["Welsh"] }, { times: 1 }),
    executor([far.hold("never"), greet]),
  ];
  await far.vigil(
    "run",
    "--detach",
    "--id",
    "far",
    "--workspace",
    far.repository("shop", [...rules, ...success]),
    "--store",
    store,
    "Greet",
  );
  const workspace = stage.repository("shop", success);
  await stage.killServer();
  await stage.serve("serve", "--listen", new URL(stage.url).host, "--store", store);

  await visit("/");
  await page.getByRole("link", { name: /Greet.*shop · far · on attic/ }).tap();
  await button(page, "Welsh").tap();
  await page.getByRole("group", { name: "Now" }).getByText("Executor").waitFor();
  await assertUsable(page, "elsewhere");
  await button(page, "Take it over…").tap();
  await button(page, "Take it over").tap();
  await reaches(page, "Completed");
  assert.equal(stage.journal("far").filter(({ data }) => data.verb === "answer").length, 1);

  await visit("/new");
  await page.getByLabel("Task", { exact: true }).fill("Greet again");
  await page.getByLabel("Workspace", { exact: true }).fill(workspace);
  await page.getByLabel("Run on").selectOption("the fleet");
  await button(page, "Start run").tap();
  await shows(card(page, "Waiting for a machine"), "task queue vigil");
  await button(page, "Stop").tap();
  await reaches(page, "Stopped");
});
