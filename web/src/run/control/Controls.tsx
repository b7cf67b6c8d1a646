import { useState } from "preact/hooks";
import type { Run } from "../../api/generated";
import { useCommand } from "../../api/useCommand";
import { Dialog } from "../../ui/Dialog";
import { Problem } from "../../ui/Problem";
import { isAtRest } from "./limits";

export function Controls({ run }: { run: Run }) {
  // Each has its own request, so that a slow stop can still be turned into an abort.
  const stop = useCommand(run.id);
  const abort = useCommand(run.id);
  const [confirming, setConfirming] = useState(false);
  // A followed pull request's card has its own button.
  if (!run.actions.includes("stop") || (isAtRest(run) && run.status !== "interrupted")) return null;

  const stopping = stop.busy || run.activity === "stopping";
  const close = () => setConfirming(false);
  const onAbort = () => {
    close();
    void abort.send("abort", {});
  };
  return (
    <>
      <div class="actions">
        <button
          type="button"
          class="button"
          title="Let the agent wind down, and keep the work"
          disabled={stopping}
          onClick={() => void stop.send("stop", {})}
        >
          {stopping ? "Stopping…" : "Stop"}
        </button>
        {run.actions.includes("abort") && (
          <button type="button" class="button" disabled={abort.busy} onClick={() => setConfirming(true)}>
            Abort
          </button>
        )}
      </div>
      <Problem message={abort.error ?? stop.error} />
      {confirming && (
        <Dialog title="Abort this run?" onClose={close}>
          <p>The agent is killed at once, even halfway through an edit. The work so far is kept, and you can resume later.</p>
          <div class="actions">
            <button type="button" class="button" onClick={close}>
              Cancel
            </button>
            <button type="button" class="button danger" onClick={onAbort}>
              Abort now
            </button>
          </div>
        </Dialog>
      )}
    </>
  );
}
