import assert from "node:assert/strict";
import { test } from "node:test";
import { assertUsable, button, phone, scene, shows } from "./support/browser";
import { token } from "./support/stage";

test("the token leaves the address and lasts across a reload", async (t) => {
  const { stage, page } = await scene(t);
  await page.goto(`${stage.url}/#token=${token}`);
  await page.getByText("No runs yet").waitFor();
  assert.equal(page.url(), `${stage.url}/#/`);
  await page.reload();
  await page.getByText("No runs yet").waitFor();
  await page.locator(".brand img").evaluate((logo: HTMLImageElement) => logo.decode());
  assert.deepEqual(await page.context().cookies(), []);

  await button(page, "Forget the token").click();
  await button(page, "Sign out").click();
  await page.reload();
  await page.getByLabel("Token").waitFor();
});

test("a missing or wrong token brings a form, and the deep link survives it", async (t) => {
  const { stage, page } = await scene(t);
  await page.goto(`${stage.url}/#/new`);
  for (const wrong of ["wrong", "wrong…"]) {
    await page.getByLabel("Token").fill(wrong);
    await page.keyboard.press("Enter");
    await shows(page.getByRole("alert"), "did not accept");
  }
  await assertUsable(page);
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "New run" }).waitFor();

  await button(page, "Forget the token").click();
  await button(page, "Sign out").click();
  await page.goto(`${stage.url}/#token=stale`);
  await shows(page.getByRole("alert"), "did not accept");
});

test("a link replaces the stored token only if its own is good", async (t) => {
  const { stage, page, visit } = await scene(t);
  await visit("/");
  await Promise.all([page.waitForResponse((response) => response.status() === 401), page.goto(`${stage.url}/#token=stale`)]);
  await page.reload();
  await page.getByText("No runs yet").waitFor();

  await page.evaluate(() => localStorage.setItem("vigil.token", "stale"));
  await page.goto("about:blank");
  await page.goto(`${stage.url}/#token=${token}`);
  await page.getByText("No runs yet").waitFor();
});

test("a pasted link may have any marks in its token, and signing out asks first", async (t) => {
  const { stage, page } = await scene(t, "", phone);
  await stage.killServer();
  const marked = (stage.env.VIGIL_TOKEN = `${token}+/==`);
  await stage.serve();
  for (const pasted of [marked, encodeURIComponent(marked)]) {
    await page.goto(`${stage.url}/#/new`);
    await page.getByLabel("Token", { exact: true }).fill(`${stage.url}/#token=${pasted}`);
    await button(page, "Open the dashboard").tap();
    await page.getByLabel("Task").fill("A long task");
    await button(page, "Forget the token").tap();
    await shows(page.getByRole("dialog"), "all that you have typed");
    await button(page, "Cancel").last().tap();
    assert.equal(await page.getByLabel("Task").inputValue(), "A long task");
    await button(page, "Forget the token").tap();
    await button(page, "Sign out").tap();
  }
});
