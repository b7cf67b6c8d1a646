import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { failureLine, type Stretch, terminalLines, textOf } from "../lib/terminal";

function paint(line: Stretch[]) {
  return line.map(({ text, colour, bold }, i) =>
    colour || bold ? (
      <span key={i} data-colour={colour} data-bold={bold}>
        {text}
      </span>
    ) : (
      text
    ),
  );
}

/** A program's output, in its colours. It takes focus so that the keyboard can scroll it. */
export function Output({ text = "" }: { text: string | undefined }) {
  const painted = useMemo(() => terminalLines(text.trimEnd()).map((line, i) => [i > 0 && "\n", paint(line)]), [text]);
  if (!text.trim()) return <p class="muted">No output.</p>;
  return (
    <pre class="code scrolls" tabIndex={0}>
      {painted}
    </pre>
  );
}

/** A check's output, which opens at the failure and can be searched. */
export function CheckOutput({ text, failed }: { text: string; failed: boolean }) {
  const lines = useMemo(() => terminalLines(text.trimEnd()), [text]);
  const rows = useMemo(() => lines.map((line, i) => <span key={i}>{[paint(line), "\n"]}</span>), [lines]);
  const [query, setQuery] = useState("");
  const [turn, setTurn] = useState(0);
  const found = useMemo(
    () => (query ? lines.flatMap((line, i) => (textOf(line).toLowerCase().includes(query.toLowerCase()) ? i : [])) : []),
    [lines, query],
  );
  const failure = useMemo(() => (failed ? failureLine(lines) : undefined), [failed, lines]);
  const current = query ? found[turn % found.length] : failure;
  const box = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    const row = box.current?.children[current ?? -1];
    if (!(row instanceof HTMLElement)) return;
    row.className = "current";
    box.current?.scrollTo(0, row.offsetTop - 40);
    return () => void (row.className = "");
  }, [current, rows]);

  if (!text.trim()) return <p class="muted">No output.</p>;
  return (
    <>
      <div class="output-search">
        <input
          aria-label="Find in the output"
          placeholder="Find in the output"
          value={query}
          onInput={(event) => {
            setQuery(event.currentTarget.value);
            setTurn(0);
          }}
          onKeyDown={(event) => event.key === "Enter" && setTurn(turn + 1)}
        />
        {query && <small role="status">{found.length ? `${(turn % found.length) + 1} of ${found.length}` : "Not found"}</small>}
        {found.length > 1 && (
          <button type="button" class="button" onClick={() => setTurn(turn + 1)}>
            Next
          </button>
        )}
      </div>
      <pre ref={box} class="code scrolls" tabIndex={0}>
        {rows}
      </pre>
    </>
  );
}
