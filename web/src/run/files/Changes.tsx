import { useState } from "preact/hooks";
import { runPath } from "../../api/client";
import type { Change, Diff, FileMode, Run } from "../../api/generated";
import { useResource } from "../../api/useResource";
import { count } from "../../lib/format";
import { Fold } from "../../ui/Fold";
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
      <Changes id={run.id} from={0} to={run.checkpoint} empty={behind ? "No file had changed by then." : undefined} />
    </div>
  );
}

interface Props {
  id: string;
  from: number;
  to: number;
  empty?: string;
}

export function Changes({ id, from, to, empty = "No file has changed." }: Props) {
  const path = `${runPath(id)}/diff?from=${from}&to=${to}`;
  const { data, error } = useResource<Diff>(path);
  const [all, setAll] = useState<boolean>();
  if (!data) return <Pending error={error} />;
  if (data.files.length === 0) return <p class="empty">{empty}</p>;
  const files = joinRenames(data.files);
  const small = files.length <= mostFilesOpen && files.reduce((sum, file) => sum + file.added + file.removed, 0) <= mostLinesOpen;
  const open = all ?? small;
  return (
    <div class="changes">
      {files.length > 1 && (
        <button type="button" class="link" onClick={() => setAll(!open)}>
          {open ? "Collapse all" : "Expand all"}
        </button>
      )}
      {files.map((file) => (
        // The key changes with "Expand all", which resets the files that were opened or closed one by one.
        <Fold key={`${String(all)} ${file.path}`} class="change" open={open} summary={<Heading file={file} />}>
          <Content file={file} path={path} />
        </Fold>
      ))}
      {data.omitted && <p class="muted">{count(data.omitted, "more file")} changed too.</p>}
    </div>
  );
}

/** A rename comes as a deletion and an addition of the same lines. */
function joinRenames(files: Change[]): Change[] {
  const moved = new Set(files.map((file) => file.renamed_from));
  return files
    .filter((file) => !moved.has(file.path))
    .map((file) => (file.renamed_from ? { ...file, added: 0, patch: "", cut: false, binary: false } : file));
}

const modeNames: Record<FileMode, string> = { file: "plain file", executable: "executable", link: "symbolic link" };

function modeNote({ old_mode: before, mode: after }: Change): string | undefined {
  if (before && after && before !== after) return `${modeNames[before]} → ${modeNames[after]}`;
  const mode = after ?? before;
  return mode === "link" || (mode === "executable" && !before) ? modeNames[mode] : undefined;
}

function withoutLines({ status, renamed_from: renamed, old_mode: before, mode: after, binary }: Change): string {
  if (status === "ignored") return "It became ignored, so checkpoints no longer hold it.";
  if (renamed) return "Its content is the same.";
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

function Content({ file, path }: { file: Change; path: string }) {
  const [whole, setWhole] = useState(false);
  if (file.binary && file.url)
    return (
      <div class="padded">
        <FileView name={file.path} url={file.url} image={file.image} binary />
      </div>
    );
  if (whole) return <WholePatch name={file.path} path={`${path}&path=${encodeURIComponent(file.path)}`} />;
  return (
    <>
      {file.patch || file.cut ? (
        <Patch name={file.mode === "link" ? "" : file.path} text={file.patch} />
      ) : (
        <p class="padded muted">{withoutLines(file)}</p>
      )}
      {file.cut && (
        <button type="button" class="more" onClick={() => setWhole(true)}>
          Load the rest of this change
        </button>
      )}
    </>
  );
}

function WholePatch({ name, path }: { name: string; path: string }) {
  const { data, error } = useResource<Diff>(path);
  if (!data) return <Pending error={error} />;
  const [file] = data.files;
  return (
    <>
      <Patch name={name} text={file?.patch ?? ""} />
      {(!file || file.cut) && <p class="padded muted">This change cannot be shown whole. The file itself is under Files.</p>}
    </>
  );
}
