import assert from "node:assert/strict";
import { test } from "node:test";
import { assertUsable, button, card, reaches, scene, shows } from "./support/browser";
import { manager, success } from "./support/script";

test("a wrong service shows its output and is corrected at its gate, and the night's report has every run", async (t) => {
  const { stage, page, visit } = await scene(t);
  const declare = (command: string) =>
    stage.write("src/site/.vigil/config.toml", `[services.web]\ncommand = '${command}'\nready = 'test -e "$TMPDIR/up"'`);
  declare('printf "<b>no %s</b>" port; exit 9');
  await stage.start("site", "Greet", success);
  await visit("/runs/site");
  await button(card(page, "Services"), /web\s*Down/).click();
  await shows(card(page, "Services"), "<b>no port</b>");
  await assertUsable(page);
  declare('printf "%s at last" up; touch "$TMPDIR/up"; exec sleep 600');
  await button(page, "Read the services again").click();
  await reaches(page, "Completed");
  await shows(card(page, "Services"), "up at last");

  await stage.start("ask", "Choose", [manager({ next: "ask", question: "Which language?" })]);
  await visit("/");
  await page.getByRole("link", { name: "Report on last night" }).click();
  await page.getByText("2 runs in the last 24 hours: 1 waiting, 1 completed.").waitFor();
  const reports = page.getByRole("list", { name: "Reports", exact: true });
  assert.deepEqual(await reports.locator("strong").allTextContents(), ["ask", "site"]);
  await button(reports, /^ask/).click();
  await shows(reports, /Open run ask[^]*Which language\?/);
  await assertUsable(page);
});
