import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { assertUsable, button, card, group, reaches, scene, shows, unfold } from "./support/browser";
import { auditor, executor, manager, type Rule } from "./support/script";

const escapes = "\x1b[31m\u202e\u200b\r!";

/** Each field's text starts with its own name, so that a field which is not shown at all fails too. */
function hostile(field: string, remote: string): string {
  const link = "[a](javascript:alert(1)) <javascript:alert(1)> [b](JaVa&#83;cript:alert(1)) [c](data:text/html,x)";
  return `${field}<script>alert(1)</script> <img src=x onerror=alert(1)> ![i](${remote}/i.png) ${link} ${escapes}`;
}

async function assertInert(page: Page, fields: string[]): Promise<void> {
  await unfold(page);
  // Raw streams repeat every field, which would hide one that is missing from its own place.
  const text = await page.locator("main").evaluate((main) => {
    const copy = main.cloneNode(true) as HTMLElement;
    for (const raw of copy.querySelectorAll(".file-view:not(:has(.output-search))")) raw.remove();
    return copy.textContent;
  });
  assert.deepEqual(
    fields.filter((field) => !text.includes(`${field}<script>alert(1)</script>`)),
    [],
  );
  assert.match(text, /\\x1b\[31m\\u202e\\u200b/);
  assert.doesNotMatch((await page.locator("body").textContent()) ?? "", /[^\P{Cc}\t\n]|\p{Cf}/u);
  assert.equal(await page.locator("body :is(script, iframe, object, embed, style, [style], [onerror]), main img").count(), 0);
  const targets = await page.locator("a").evaluateAll((links) => links.map((link) => link.getAttribute("href")));
  assert.deepEqual(
    targets.filter((href) => !/^(#\/|http:\/\/127\.0\.0\.1:)/.test(href ?? "")),
    [],
  );
}

test("whatever a model writes stays text", async (t) => {
  const fetched: string[] = [];
  const canary = createServer((request, response) => response.end(String(fetched.push(request.url ?? "")))).listen(
    0,
    "127.0.0.1",
  );
  t.after(() => canary.close());
  await once(canary, "listening");
  const remote = `http://127.0.0.1:${(canary.address() as AddressInfo).port}`;
  const bad = (field: string) => hostile(field, remote);

  const { stage, page, visit } = await scene(
    t,
    `[[policy.rules]]\ndecision = "ask"\ncommand = "touch *"\n[retry]\nmax_attempts = 0`,
  );
  const requirements = [{ id: "R1", text: bad("requirement") }];
  const audit = (summary: string) => ({
    summary: bad(summary),
    requirements: [{ id: "R1", status: "met", evidence: bad("evidence") }],
  });
  const rules: Rule[] = [
    manager({ requirements, next: "ask", question: bad("question"), choices: [bad("choice")] }, { times: 1 }),
    manager({ requirements, next: "blocked", reason: bad("blocked") }, { times: 1 }),
    manager({}, { times: 1, fault: { kind: "bad_key", message: bad("provider") } }),
    manager({
      requirements,
      task: bad("step"),
      acceptance: [bad("acceptance")],
      notes: bad("notes"),
      assumption: bad("assumption"),
    }),
    executor(
      [
        { say: bad("said"), write: { path: `path<img src=x>${escapes}.svg`, content: "<svg onload='alert(1)'/>" } },
        { write: { path: "page.html", content: `${bad("content")}\n` } },
        { shell: "sed s/content/output/ page.html" },
        { tool: { name: "mcp__x__tool<script>alert(1)</script>", input: { value: bad("input") } } },
        { shell: `touch held # ${bad("command")}` },
      ],
      { times: 1, answer: bad("claim") },
    ),
    executor([{ shell: "rm broken" }]),
    auditor(false, { ...audit("doubt"), integrity: "suspect" }, { times: 1 }),
    auditor(true, audit("summary")),
    {
      role: "reporter",
      answer: `${bad("reply")}\n\n<div>\n${bad("block")}\n</div>\n\n| ${bad("cell")} |\n|-|\n\n[fine](${remote}/fine) ${"w".repeat(300)}`,
    },
  ];
  stage.write("src/evil/broken", "");
  await stage.start("evil", bad("task"), rules, "--check", "sed s/content/check/ page.html && ! test -e broken");

  await visit("/");
  await shows(page.getByRole("list", { name: "Needs you" }), "question<script>");
  await assertInert(page, ["task", "question"]);
  await visit("/runs/evil");
  await button(page, /^choice/).waitFor();
  await assertInert(page, ["task", "question", "choice", "requirement"]);
  await button(page, /^choice/).click();
  for (const [title, field, answer] of [
    ["The run is blocked", "blocked", "Continue"],
    ["The agent is unavailable", "provider", "Try again now"],
    ["Approve this tool call?", "command", "Deny"],
  ] as const) {
    await shows(card(page, title), `${field}<script>`);
    await assertInert(page, [field]);
    await button(page, answer).click();
  }

  await reaches(page, "Completed");
  await page.reload();
  await reaches(page, "Completed");
  const planned = ["step", "acceptance", "notes", "assumption"];
  const worked = ["said", "content", "output", "tool", "input", "claim", "check"];
  await assertInert(page, [...planned, ...worked, "doubt", "summary", "evidence", "reply", "block", "cell"]);
  assert.equal(await page.getByRole("link", { name: "fine" }).first().getAttribute("rel"), "noopener noreferrer");
  await assertUsable(page);
  for (const tab of ["changes", "files"]) {
    await visit(`/runs/evil/${tab}`);
    await button(page, /^path<img src=x>/).waitFor();
    await assertInert(page, []);
    await shows(page.getByRole("main"), "<svg onload=");
  }
  await visit("/runs/evil/report");
  await shows(group(page, "Files changed"), "path<img src=x>");
  await shows(group(page, "Denied commands"), "command<script>");
  await assertInert(page, ["assumption", "evidence"]);
  assert.deepEqual(fetched, []);
});
