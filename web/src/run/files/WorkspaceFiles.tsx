import { useState } from "preact/hooks";
import { runPath } from "../../api/client";
import type { Run } from "../../api/generated";
import { usePinned } from "../../lib/usePinned";
import { Newer } from "../../ui/Newer";
import { FileList } from "./FileList";

export function WorkspaceFiles({ run }: { run: Run }) {
  const [filter, setFilter] = useState("");
  const [checkpoint, catchUp] = usePinned(run.checkpoint);
  if (run.no_checkpoint) return <p class="empty">The files appear once the run has begun and taken its first checkpoint.</p>;
  return (
    <div class="padded stack">
      <input
        aria-label="Filter files"
        placeholder={`Filter the files of checkpoint ${checkpoint}`}
        value={filter}
        onInput={(event) => setFilter(event.currentTarget.value)}
      />
      <Newer onClick={catchUp} />
      <FileList path={`${runPath(run.id)}/checkpoints/${checkpoint}/files`} filter={filter} />
    </div>
  );
}
