import { useEffect, useState } from "preact/hooks";
import { runPath } from "../../api/client";
import type { Change, Diff, FileMode, Run } from "../../api/generated";
import { useResource } from "../../api/useResource";
import { count } from "../../lib/format";
import { usePinned } from "../../lib/usePinned";
import { Download } from "../../ui/Download";
import { Fold } from "../../ui/Fold";
import { Newer } from "../../ui/Newer";
import { Pending } from "../../ui/Pending";
import { FileView } from "./FileView";
import { Patch } from "./Patch";

// A large change opens file by file.
const mostLinesOpen = 300;
const mostFilesOpen = 12;

/** All that a run has changed. */
export function RunChanges({ run }: { run: Run }) {
  const behind = !run.no_checkpoint && ["running", "retrying", "waiting", "interrupted"].includes(run.status);
  return (
    <div class="padded stack">
      {behind && <small>As of the last checkpoint. What the executor is changing appears when its turn ends.</small>}
      <Changes run={run} to={run.checkpoint} empty={behind ? "No file had changed by then." : undefined} />
    </div>
  );
}

interface Props {
  run: Run;
  /** With none, that is where the run began. */
  from?: number;
  to: number;
  empty?: string;
}

export function Changes({ run, from, to: newest, empty = "No file has changed." }: Props) {
  const [to, catchUp] = usePinned(newest);
  const path = `${runPath(run.id)}/diff?${from === undefined ? "" : `from=${from}&`}to=${to}`;
  const { data, error } = useResource<Diff>(path);
  const [all, setAll] = useState<boolean>();
  const [filter, setFilter] = useState("");
  const isEmpty = data?.files.length === 0;
  useEffect(() => {
    if (isEmpty) catchUp?.();
  }, [isEmpty, catchUp]);
  if (!data) return <Pending error={error} />;
  if (isEmpty) return <p class="empty">{empty}</p>;

  const sum = (side: "added" | "removed") => data.files.reduce((total, file) => total + file[side], 0);
  const files = data.files.filter((file) =>
    `${file.path} ${file.renamed_from ?? ""}`.toLowerCase().includes(filter.toLowerCase()),
  );
  const open =
    all ?? (files.length === 1 || (data.files.length <= mostFilesOpen && sum("added") + sum("removed") <= mostLinesOpen));
  const commenting = run.actions.includes("tell") && !run.parent ? run.id : undefined;
  return (
    <div class="changes">
      <Newer onClick={catchUp} />
      <div class="actions">
        <p class="grow">
          {count(data.files.length + (data.omitted ?? 0), "file")} changed, {data.omitted && "at least "}+{sum("added")} −
          {sum("removed")}
        </p>
        {from === undefined && (
          <Download url={`${runPath(run.id)}/patch?checkpoint=${to}`} name={`${run.id}.patch`} label="Patch" />
        )}
        {data.files.length > 1 && (
          <button type="button" class="link" onClick={() => setAll(!open)}>
            {open ? "Collapse all" : "Expand all"}
          </button>
        )}
      </div>
      {data.files.length > 2 && (
        <input
          aria-label="Filter the changed files"
          placeholder="Filter the changed files"
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
      )}
      {files.map((file) => (
        // The key changes with "Expand all", which resets the files that were opened or closed one by one.
        <Fold key={`${String(all)} ${file.path}`} class="change" open={open} summary={<Heading file={file} />}>
          <Content key={path} file={file} path={path} commenting={commenting} />
        </Fold>
      ))}
      {data.omitted && <p class="muted">{count(data.omitted, "more file")} changed too. The patch has them.</p>}
    </div>
  );
}

const modeNames: Record<FileMode, string> = { file: "plain file", executable: "executable", link: "symbolic link" };

function modeNote({ old_mode: before, mode: after }: Change): string | undefined {
  if (before && after && before !== after) return `${modeNames[before]} → ${modeNames[after]}`;
  const mode = after ?? before;
  return mode === "link" || (mode === "executable" && !before) ? modeNames[mode] : undefined;
}

function withoutLines({ status, renamed_from: renamed, old_mode: before, mode: after, binary }: Change): string {
  if (status === "ignored") return "It became ignored, so checkpoints no longer hold it.";
  if (renamed && !binary) return "Its content is the same.";
  if (before && after && before !== after)
    return `It is ${after === "executable" ? "now" : "no longer"} executable. Its content is the same.`;
  return binary ? "It was a binary file." : "The file is empty.";
}

function Heading({ file }: { file: Change }) {
  const note = modeNote(file);
  return (
    <>
      <span class="mono grow">{file.renamed_from ? `${file.renamed_from} → ${file.path}` : file.path}</span>
      <span class="figures">
        {note && <span>{note}</span>}
        {file.binary && <span>binary</span>}
        {file.line_endings && <span>{file.line_endings}</span>}
        {file.status !== "modified" && <span>{file.renamed_from ? "renamed" : file.status}</span>}
        {file.added > 0 && (
          <span class="toned" data-tone="good">
            +{file.added}
          </span>
        )}
        {file.removed > 0 && (
          <span class="toned" data-tone="bad">
            −{file.removed}
          </span>
        )}
      </span>
    </>
  );
}

interface ContentProps {
  file: Change;
  /** The diff's path in the API. */
  path: string;
  /** The run that comments on lines are for, if it takes any. */
  commenting?: string;
}

function Content({ file, path, commenting }: ContentProps) {
  if (file.binary && file.url) {
    return (
      <div class="padded stack">
        <p class="muted">
          This binary file {file.status === "added" && !file.renamed_from ? "is new" : "has changed"}, so there are no lines to
          show.
        </p>
        <FileView name={file.path} url={file.url} image={file.image} binary />
      </div>
    );
  }
  if (file.only_line_endings) return <p class="padded muted">Only its line endings changed, from {file.line_endings}.</p>;
  if (!file.patch && !file.cut) return <p class="padded muted">{withoutLines(file)}</p>;
  return (
    <>
      {file.line_endings && <p class="padded muted">The endings of these lines also changed, from {file.line_endings}.</p>}
      {file.cut ? (
        <WholePatch file={file} path={`${path}&path=${encodeURIComponent(file.path)}`} commenting={commenting} />
      ) : (
        <Patch name={file.path} plain={file.mode === "link"} text={file.patch} commenting={commenting} />
      )}
    </>
  );
}

function WholePatch({ file: { path: name }, path, commenting }: ContentProps) {
  const { data, error } = useResource<Diff>(path);
  if (!data) return <Pending error={error} />;
  const [file] = data.files;
  return (
    <>
      <Patch name={name} text={file?.patch ?? ""} commenting={commenting} />
      {(!file || file.cut) && <p class="padded muted">This change is too large to show whole. The patch has all of it.</p>}
    </>
  );
}
