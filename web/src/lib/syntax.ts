import { parse, type ParsedToken } from "sugar-high/core";
import { lang, languages } from "sugar-high/lang";
import type { DiffLine } from "./diff";
import { baseName } from "./format";

// Tokenizing takes quadratic time on some text and could freeze the tab, so it is done in pieces.
const longestLine = 1000;
const longestPiece = 8000;
const patienceMs = 500;

const alike = new Map(Object.entries({ h: "c", hpp: "cpp", mjs: "js", cjs: "js", mts: "ts", pyi: "py" }));

/** The tokens of each line that has any. They join to exactly the line's text. */
export function tokenize(path: string, lines: DiffLine[]): Map<DiffLine, readonly ParsedToken[]> {
  const tokens = new Map<DiffLine, readonly ParsedToken[]>();
  const extension = baseName(path).split(".").at(-1) ?? "";
  const language = languages.find(({ id }) => id === lang(alike.get(extension) ?? extension));
  if (!language || language.id === "plaintext") return tokens;
  const deadline = performance.now() + patienceMs;
  for (const piece of sides(lines).flatMap(pieces)) {
    if (performance.now() > deadline) break;
    const parsed = parse(piece.map(({ text }) => text).join("\n"), language.config).lines;
    piece.forEach((line, i) => {
      const found = parsed[i]?.tokens;
      if (found?.map(({ value }) => value).join("") === line.text) tokens.set(line, found);
    });
  }
  return tokens;
}

/** Each hunk's old text and its new text, which are read apart so that a string or a comment can span lines. */
function sides(lines: DiffLine[]): DiffLine[][] {
  const hunks: DiffLine[][] = [];
  for (const line of lines) {
    if (line.kind !== "hunk") hunks.at(-1)?.push(line);
    else if (line.text.startsWith("@@")) hunks.push([]);
  }
  return hunks.flatMap((hunk) => ["added", "removed"].map((other) => hunk.filter(({ kind }) => kind !== other)));
}

function pieces(side: DiffLine[]): DiffLine[][] {
  const all: DiffLine[][] = [];
  let room = 0;
  for (const line of side.filter(({ text }) => text.length <= longestLine)) {
    if (line.text.length >= room) {
      all.push([]);
      room = longestPiece;
    }
    all.at(-1)?.push(line);
    room -= line.text.length + 1;
  }
  return all;
}
