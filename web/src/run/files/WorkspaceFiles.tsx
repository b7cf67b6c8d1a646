import { useState } from "preact/hooks";
import { runPath } from "../../api/client";
import type { Run } from "../../api/generated";
import { FileList } from "./FileList";

export function WorkspaceFiles({ run }: { run: Run }) {
  const [filter, setFilter] = useState("");
  if (run.no_checkpoint) return <p class="empty">The files appear once the run has begun and taken its first checkpoint.</p>;
  return (
    <div class="padded stack">
      <input
        aria-label="Filter files"
        placeholder={`Filter the files of checkpoint ${run.checkpoint}`}
        value={filter}
        onInput={(event) => setFilter(event.currentTarget.value)}
      />
      <FileList path={`${runPath(run.id)}/checkpoints/${run.checkpoint}/files`} filter={filter} />
    </div>
  );
}
