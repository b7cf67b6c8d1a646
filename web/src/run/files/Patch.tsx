import { useMemo, useState } from "preact/hooks";
import type { ParsedToken } from "sugar-high/core";
import { type DiffLine, parsePatch } from "../../lib/diff";
import { count } from "../../lib/format";
import { tokenize } from "../../lib/syntax";

const pageSize = 500;
const signs = { added: "+", removed: "−", context: "", hunk: "" };

export function Patch({ name, text }: { name: string; text: string }) {
  const [shown, setShown] = useState(pageSize);
  const lines = useMemo(() => parsePatch(text), [text]);
  const rows = useMemo(() => {
    const visible = lines.slice(0, shown);
    const tokens = tokenize(name, visible);
    return visible.map((line, i) => <Line key={i} line={line} tokens={tokens.get(line)} />);
  }, [name, lines, shown]);
  return (
    <>
      <div class="patch">{rows}</div>
      {lines.length > shown && (
        <button type="button" class="more" onClick={() => setShown(shown * 4)}>
          {count(lines.length - shown, "more line")}
        </button>
      )}
    </>
  );
}

const coloured = new Set(["keyword", "string", "comment", "class", "entity"]);

/** The part of a line between two offsets. */
function paint(tokens: readonly ParsedToken[], from: number, to: number) {
  let at = 0;
  return tokens.map(({ type, value }, i) => {
    const part = value.slice(Math.max(0, from - at), Math.max(0, to - at));
    at += value.length;
    if (!part || !coloured.has(type)) return part || null;
    return (
      <span key={i} data-token={type}>
        {part}
      </span>
    );
  });
}

function Line({ line: { kind, number, text, changed }, tokens }: { line: DiffLine; tokens?: readonly ParsedToken[] }) {
  const [start, end] = changed ?? [0, 0];
  const part = (from: number, to: number) => (tokens ? paint(tokens, from, to) : text.slice(from, to));
  return (
    <div data-kind={kind}>
      <span class="line-number">{number}</span>
      <span class="line-sign">{signs[kind]}</span>
      <span class="plain">
        {part(0, start)}
        {end > start && <mark>{part(start, end)}</mark>}
        {part(end, text.length)}
      </span>
    </div>
  );
}
