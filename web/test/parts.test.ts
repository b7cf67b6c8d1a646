import assert from "node:assert/strict";
import { test } from "node:test";
import { InputError, readNumber } from "../src/lib/numbers";
import type { Span } from "../src/api/generated";
import { parsePatch } from "../src/lib/diff";
import { tokenize } from "../src/lib/syntax";
import { cost } from "../src/lib/format";
import { place } from "../src/run/timeline/layout";

test("a patch is numbered, and only the words that changed are marked", () => {
  const lines = parsePatch("@@ -7,3 +9,3 @@\n same\n-port = 80;\n+port = 8080;\n--- dashes\n\\ No newline at end of file\n");
  assert.deepEqual(
    lines.map(({ kind, number, text, changed }) => [kind, number, changed && text.slice(...changed)]),
    [
      ["hunk", undefined, undefined],
      ["context", 9, undefined],
      ["removed", 8, "80"],
      ["added", 10, "8080"],
      ["removed", 9, undefined],
      ["hunk", undefined, undefined],
    ],
  );
});

test("an unknown cost is not zero, and a tiny one is not rounded away", () => {
  assert.deepEqual([null, undefined, 0, 0.0012, 1.5].map(cost), ["unknown", "unknown", "$0.00", "$0.0012", "$1.50"]);
});

test("neither a day's pause nor a long wait inside an episode squeezes the work", () => {
  const at = (seconds: number) => new Date(seconds * 1000).toISOString();
  const span = (kind: Span["kind"], start: number, end?: number): Span => ({
    id: start,
    kind,
    round: 1,
    outcome: "ok",
    start: at(start),
    end: end ? at(end) : undefined,
  });
  const placed = place([span("episode", 0, 60), span("episode", 86_400), span("gate", 86_440)], 90_040_000);
  assert.deepEqual(
    placed.map(({ left, right, ms }) => [Math.round(left * 1.4), Math.round(right * 1.4), ms / 1000]),
    [
      [0, 60, 60],
      [80, 140, 3640],
      [120, 140, 3600],
    ],
  );
});

test("a long file is coloured to its end, and one that is slow to read is given up", () => {
  const coloured = (line: string) => tokenize("a.ts", parsePatch(`@@ -0,0 +1,499 @@\n${`+${line}\n`.repeat(499)}`)).size;
  assert.equal(coloured("const answer = 42;"), 499);
  assert.ok(coloured("<".repeat(999)) < 499);
});

test("a number is read as people type it, and one that could mean two things is refused", () => {
  for (const [kind, typed, want] of [
    ["dollars", "2,50", 2.5],
    ["dollars", "$1,200.50", 1200.5],
    ["dollars", "1.200,50 USD", 1200.5],
    ["dollars", "none", 0],
    ["tokens", "1,5m", 1.5e6],
    ["tokens", "500,000", 5e5],
    ["count", " 12 ", 12],
    ["number", "-0.250", -0.25],
  ] as const) {
    assert.equal(readNumber(typed, kind, "It"), want, typed);
  }
  for (const typed of ["0", "1,000", "1.000", "-3", "2k", "1e3", "ten", "1,2,3", "."]) {
    assert.throws(() => readNumber(typed, "dollars", "It"), InputError, typed);
  }
});
