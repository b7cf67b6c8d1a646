import axe from "axe-core";
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, type TestContext } from "node:test";
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from "playwright-core";
import { Stage, token } from "./stage";

// Only a failing test waits this long.
const patienceMs = Number(process.env.PATIENCE_MS ?? 60_000);

let browser: Promise<Browser> | undefined;
after(async () => (await browser)?.close());

function launch(): Promise<Browser> {
  const directories = (process.env.PATH ?? "").split(delimiter);
  const candidates = ["google-chrome", "chromium", "chromium-browser"].flatMap((name) =>
    directories.map((dir) => join(dir, name)),
  );
  const executablePath = process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));
  if (!executablePath) throw new Error("No Chromium is on PATH. Install it, or set CHROMIUM.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

interface Scene {
  stage: Stage;
  page: Page;
  /** Opens the page with the token, then a deep link. */
  visit: (route: string) => Promise<void>;
}

export const phone = { viewport: { width: 390, height: 760 }, hasTouch: true };

/** A served stage and a fresh tab. The test fails on any script error, missing asset or breach of the page's policy. */
export async function scene(t: TestContext, config = "", device: BrowserContextOptions = {}): Promise<Scene> {
  const stage = new Stage(config);
  const context = await (
    await (browser ??= launch())
  ).newContext({ viewport: { width: 1360, height: 900 }, reducedMotion: "reduce", ...device });
  const faults: string[] = [];
  t.after(async () => {
    await context.close();
    await stage.close();
    assert.deepEqual(faults, []);
  });
  await stage.serve();
  context.setDefaultTimeout(patienceMs);
  const page = await context.newPage();
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    if (message.text().includes("Content Security Policy")) faults.push(message.text());
  });
  page.on("response", (response) => {
    if (response.status() >= 400 && !response.url().includes("/api/")) faults.push(`${response.status()} for ${response.url()}`);
  });
  async function visit(route: string) {
    if (!page.url().startsWith(stage.url)) await page.goto(`${stage.url}/#token=${token}`);
    await page.goto(`${stage.url}/#${route}`);
  }
  return { stage, page, visit };
}

export const button = (within: Page | Locator, name: string | RegExp) => within.getByRole("button", { name, exact: true });
export const card = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
export const group = (page: Page, name: string) => page.getByRole("group", { name, exact: true });

/** Waits until the element holds this text. */
export async function shows(element: Locator, text: string | RegExp): Promise<void> {
  await element.filter({ hasText: text }).first().waitFor();
}

export function reaches(page: Page, status: string): Promise<void> {
  return shows(page.getByRole("status", { name: "Status" }), status);
}

export async function loaded(page: Page): Promise<void> {
  await page.locator(".loading").first().waitFor({ state: "detached" });
}

/** Waits until the whole element is on the screen. */
export async function inSight(element: Locator): Promise<void> {
  await element.page().waitForFunction(
    (found) => {
      const { top, bottom } = found.getBoundingClientRect();
      return top >= 0 && bottom <= innerHeight;
    },
    await element.elementHandle(),
  );
}

/** Opens every fold, and those inside them. */
export async function unfold(page: Page): Promise<void> {
  const openAll = (folds: HTMLElement[]) => folds.map((fold) => fold.dispatchEvent(new Event("click"))).length;
  do await loaded(page);
  while (await page.locator("[aria-expanded=false]").evaluateAll(openAll));
}

export function scrolled(page: Page): Promise<number> {
  return page.evaluate(() => Math.round(scrollY));
}

/** Saves the page in both themes and at both widths, if SCREENSHOTS names a directory. */
async function photograph(page: Page, name: string): Promise<void> {
  for (const colorScheme of process.env.SCREENSHOTS ? (["dark", "light"] as const) : []) {
    for (const width of [390, 1360]) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 900 });
      const fullPage = (await page.getByRole("dialog").count()) === 0;
      await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${colorScheme}-${width}.png`, fullPage });
    }
  }
}

/** Checks the page as it stands: axe in both themes, and that it fits a phone. A name is for screenshots. */
export async function assertUsable(page: Page, name?: string): Promise<void> {
  const size = page.viewportSize();
  await loaded(page);
  if (name) await photograph(page, name);
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  for (const [colorScheme, width] of [
    ["dark", 390],
    ["light", 1360],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ resultTypes: ['violations'], preload: false })");
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    assert.deepEqual(
      serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme}: ${id}: ${html}`)),
      [],
    );
    const overflow = await page
      .locator("html, dialog")
      .evaluateAll((all) => Math.max(...all.map((box) => box.scrollWidth - box.clientWidth)));
    assert.equal(overflow, 0, `the page scrolls sideways at ${width} px`);
  }
  if (size) await page.setViewportSize(size);
}
