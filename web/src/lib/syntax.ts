import { parse, type ParsedToken } from "sugar-high/core";
import { lang, languages } from "sugar-high/lang";
import type { DiffLine } from "./diff";
import { baseName } from "./format";

// Colour is not worth a frozen tab, and text this dense is generated.
const longestLine = 1000;
const longestSide = 100_000;

const alike = new Map(Object.entries({ h: "c", hpp: "cpp", mjs: "js", cjs: "js", mts: "ts", pyi: "py" }));

/** The tokens of each line that has any. They join to exactly the line's text. */
export function tokenize(path: string, lines: DiffLine[]): Map<DiffLine, readonly ParsedToken[]> {
  const tokens = new Map<DiffLine, readonly ParsedToken[]>();
  const extension = baseName(path).split(".").at(-1) ?? "";
  const language = languages.find(({ id }) => id === lang(alike.get(extension) ?? extension));
  if (!language || language.id === "plaintext") return tokens;
  for (const side of sides(lines)) {
    const code = side.map(({ text }) => (text.length > longestLine ? "" : text)).join("\n");
    if (code.length > longestSide) continue;
    const parsed = parse(code, language.config).lines;
    side.forEach((line, i) => {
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
