import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { Fragment } from "preact/jsx-runtime";
import { type ParsedToken } from "sugar-high/core";
import { type DiffLine, parsePatch } from "../../lib/diff";
import { tokenize } from "../../lib/syntax";
import { CommentBox, beginComment, commentDraft, useCommented } from "./Comments";

// The height of .chunk in the styles goes with this.
const chunkSize = 200;
const signs = { added: "+", removed: "−", context: "", hunk: "" };

interface Props {
  name: string;
  text: string;
  /** It is not in the language that its name suggests. */
  plain?: boolean;
  /** The run that comments on lines are for, if it takes any. */
  commenting?: string;
}

/** Lines are drawn as they come near the screen, so a long file costs no more to open than a short one. */
export function Patch({ text, ...file }: Props) {
  const chunks = useMemo(() => {
    const lines = parsePatch(text);
    return Array.from({ length: Math.ceil(lines.length / chunkSize) }, (_, i) => lines.slice(i * chunkSize, (i + 1) * chunkSize));
  }, [text]);
  return (
    <div class="patch">
      {chunks.map((lines, i) => (
        <Chunk key={i} lines={lines} atOnce={i === 0 || i === chunks.length - 1} {...file} />
      ))}
    </div>
  );
}

function Chunk({ lines, atOnce, name, plain, commenting }: Omit<Props, "text"> & { lines: DiffLine[]; atOnce: boolean }) {
  const box = useRef<HTMLDivElement>(null);
  const [near, setNear] = useState(atOnce);
  useEffect(() => {
    const observer = new IntersectionObserver((seen) => seen.some(({ isIntersecting }) => isIntersecting) && setNear(true), {
      rootMargin: "2000px",
    });
    if (box.current && !near) observer.observe(box.current);
    return () => observer.disconnect();
  }, [near]);
  const commented = useCommented(commenting, name);
  const rows = useMemo(() => {
    const tokens = tokenize(near && !plain ? name : "", [{ kind: "hunk", text: "@@" }, ...lines]);
    return (near ? lines : []).map((line, i) => {
      const draft = commenting && line.number !== undefined ? commentDraft(commenting, name, line) : undefined;
      return (
        <Fragment key={i}>
          <Line line={line} tokens={tokens.get(line)} draft={draft} />
          {draft && commented.includes(draft) && <CommentBox draft={draft} />}
        </Fragment>
      );
    });
  }, [near, plain, name, lines, commenting, commented]);
  return (
    <div ref={box} class="chunk" data-drawn={near}>
      {rows}
    </div>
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

interface LineProps {
  line: DiffLine;
  tokens?: readonly ParsedToken[];
  draft?: string;
}

function Line({ line: { kind, number, text, changed }, tokens, draft }: LineProps) {
  const [start, end] = changed ?? [0, 0];
  const part = (from: number, to: number) => (tokens ? paint(tokens, from, to) : text.slice(from, to));
  return (
    <div data-kind={kind}>
      {draft ? (
        <button
          type="button"
          class="line-number"
          aria-label={`Comment on ${kind === "removed" ? "removed " : ""}line ${number}`}
          onClick={() => beginComment(draft)}
        >
          {number}
        </button>
      ) : (
        <span class="line-number">{number}</span>
      )}
      <span class="line-sign">{signs[kind]}</span>
      <span class="plain">
        {part(0, start)}
        {end > start && <mark>{part(start, end)}</mark>}
        {part(end, text.length)}
      </span>
    </div>
  );
}
