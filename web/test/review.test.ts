import assert from "node:assert/strict";
import { test } from "node:test";
import { assertUsable, button, card, group, phone, reaches, scene, shows } from "./support/browser";
import { auditor, executor, greet, manager, success } from "./support/script";

const numbered = (n: number, end = "\n") => Array.from({ length: n }, (_, i) => `line ${i + 1}${end}`).join("");

test("a diff explains renames, line endings and binaries as the command does, and comments go as one follow-up", async (t) => {
  const { stage, page, visit } = await scene(t, "", phone);
  stage.write("src/diff/old.txt", numbered(60));
  stage.write("src/diff/dos.txt", "a\r\nb\r\n");
  stage.write("src/diff/data.bin", Buffer.from([0, 1, 2]));
  const shell = "sed 's/^line 30$/thirty/' old.txt >new.txt; rm old.txt; printf 'a\\nb\\n' >dos.txt; printf '\\0\\3' >data.bin";
  await stage.start("diff", "Greet", [executor([{ shell }], { times: 1 }), ...success]);
  await visit("/runs/diff/changes");
  await reaches(page, "Completed");
  const changes = page.locator(".change");
  await shows(changes, /old\.txt → new\.txt\s*renamed\s*\+1\s*−1/);
  await shows(changes, "Only its line endings changed, from CRLF to LF");
  await shows(changes, "This binary file has changed");
  await page.getByText("3 files changed, +3 −3").waitFor();
  assert.match(await stage.vigil("diff", "diff", "--stat"), /3 files changed/);
  assert.match(await stage.vigil("diff", "diff"), /rename from old\.txt/);

  await page.getByLabel("Filter the changed files").fill("new");
  await changes.nth(1).waitFor({ state: "detached" });
  for (const [line, words] of [
    [30, "Use digits."],
    [31, "And here."],
  ] as const) {
    await button(page, `Comment on line ${line}`).tap();
    await page.keyboard.type(words);
  }
  await assertUsable(page, "review");
  await page.reload();
  const all = page.getByRole("form", { name: "Comments" });
  await button(all, "2 comments").tap();
  await shows(all, /new\.txt, line 30:\s*> thirty/);
  assert.equal(await all.getByLabel("Comment", { exact: true }).last().inputValue(), "And here.");
  await assertUsable(page, "comments");
  await button(page, "Send as one follow-up").tap();
  const sent = card(page, "Your instructions").getByRole("listitem");
  await shows(sent, /new\.txt, line 30:\s*> thirty\s*Use digits\.\s*new\.txt, line 31:\s*> line 31\s*And here\./);
  await shows(group(page, "Round"), "2 of");
  assert.equal(await sent.count(), 1);
});

test("a file of 20,000 lines scrolls to any line, and draws only what is near", async (t) => {
  const { stage, page, visit } = await scene(t, "", phone);
  await stage.start("long", "Greet", [executor([{ shell: "seq 20000 >long.txt" }]), ...success]);
  await visit("/runs/long/changes");
  await button(page, "Comment on line 20000").scrollIntoViewIfNeeded();
  await page
    .locator(".chunk")
    .nth(50)
    .evaluate((chunk) => chunk.scrollIntoView());
  await button(page, "Comment on line 10001").waitFor();
  assert.ok((await page.locator("[data-kind=added]").count()) < 2000);
});

test("a failed check is marked in a round that passed, and its coloured output opens at the failure", async (t) => {
  const { stage, page, visit } = await scene(t);
  stage.write("src/red/check.sh", "seq 400; printf '\\033[31mFAIL\\033[0m greeting\\n'; seq 400; echo needle; exit 1");
  await stage.start("red", "Greet", success, "--check", "sh check.sh", "--max-rounds", "1");
  await visit("/runs/red");
  await reaches(page, "Incomplete");
  await page.reload();
  await shows(group(page, "Audit"), "The step passed, but 1 check failed");
  assert.equal(await page.locator(".round [data-tone=good].pill").count(), 0);
  const round = button(page, /Round 1.*1 check failed/);
  await page.getByRole("link", { name: "Files" }).focus();
  await page.keyboard.press("Tab");
  await round.and(page.locator(":focus")).waitFor();

  const output = group(page, "Checks").locator("pre");
  const shown = (text: string) =>
    page.waitForFunction(
      ([box, wanted]) => {
        const [line, frame] = [box.querySelector(".current"), box.getBoundingClientRect()];
        const top = line?.getBoundingClientRect().top ?? NaN;
        return line?.textContent.includes(wanted) && top >= frame.top && top < frame.bottom;
      },
      [handle, text] as const,
    );
  const handle = await output.elementHandle();
  await shown("FAIL greeting");
  await shows(output.locator("[data-colour=red]"), "FAIL");
  assert.doesNotMatch(await output.innerText(), /\[31m/);
  await assertUsable(page, "failed-check");
  await page.getByLabel("Find in the output").fill("needle");
  await shown("needle");
});

test("a diff stays open as a round begins, and a dialog as a wait ends", async (t) => {
  const { stage, page, visit } = await scene(t, `[retry]\nbase = "10m"`, phone);
  await stage.start("calm", "Greet", [
    auditor(false, {}, { times: 1, steps: [stage.hold("audit")] }),
    manager({}, { round: 2, times: 1, fault: { kind: "rate_limit" } }),
    executor([{ shell: "echo more >>hello.txt" }], { round: 2 }),
    ...success,
  ]);
  await visit("/runs/calm");
  const line = page.locator("[data-kind=added]").filter({ hasText: "hello, world" });
  await line.evaluate((row) => row.scrollIntoView({ block: "center" }));
  const top = async () => (await line.boundingBox())?.y ?? NaN;
  const place = await top();
  stage.release("audit");
  await button(page, /Round 2/).waitFor();
  await card(page, "Waiting for scripted").waitFor();
  assert.ok(Math.abs((await top()) - place) < 10);

  await button(page, "Resume with changes…").tap();
  const words = page.getByRole("dialog").getByLabel("Follow-up");
  await words.fill("half a sent");
  await stage.vigil("resume", "calm");
  await shows(page.locator(".run-header"), "Completed");
  await page.keyboard.type("ence");
  assert.equal(await words.inputValue(), "half a sentence");
});

test("a killed worker is mentioned", async (t) => {
  const { stage, page, visit } = await scene(t);
  await stage.start("hit", "Greet", [executor([{ say: "Working" }, stage.hold("on"), greet]), ...success]);
  await visit("/runs/hit");
  await shows(group(page, "Now"), "Executor");
  const pid = stage.journal("hit").find(({ type }) => type === "worker_started")?.data.pid;
  assert.ok(pid);
  process.kill(pid, "SIGKILL");
  stage.release("on");
  await reaches(page, "Completed");
  await shows(card(page, "Worth knowing"), "killed or crashed once");
});

test("a metric's chart has the kept and the lost trials", async (t) => {
  const { stage, page, visit } = await scene(t);
  stage.write("src/fast/cost", "100000");
  const trials = [99998, 100003, 99996, 99994].map((n, i) =>
    executor([{ write: { path: "cost", content: `${n}` } }], { round: i + 1 }),
  );
  await stage.start("fast", "Make it cheap", [...trials, ...success], "--minimize", "cat cost", "--target", "99995");
  await visit("/runs/fast");
  await reaches(page, "Completed");
  await page.getByRole("img", { name: "Trials from a baseline of 100000: 3 kept, 1 lost" }).waitFor();
  await shows(card(page, "Worth knowing"), "“Go back” to the start");
  await button(page, "4 trials: 3 kept").click();
  await shows(card(page, "The number"), /round 1, 99998.*round 2, 100003.*round 3, 99996/);
  await assertUsable(page, "metric");
});
