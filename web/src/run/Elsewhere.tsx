import { useState } from "preact/hooks";
import type { Run } from "../api/generated";
import { useCommand } from "../api/useCommand";
import { FormDialog } from "../ui/FormDialog";
import { Ago } from "../ui/Time";

/** Says that a run is at work on another machine, of which only the store has news. */
export function Elsewhere({ run }: { run: Run }) {
  const { send, busy, error } = useCommand(run.id);
  const [asking, setAsking] = useState(false);
  if (!run.store?.elsewhere) return null;
  const { machine, task_queue: queue } = run.store;
  return (
    <div class="actions">
      <p class="muted">
        Machine {machine} has this run, and was last heard from <Ago at={run.updated_at} />. An episode's steps appear when it
        ends.
      </p>
      {!queue && !run.parent && (
        <button type="button" class="link" onClick={() => setAsking(true)}>
          Take it over…
        </button>
      )}
      {asking && (
        <FormDialog
          title="Take this run over?"
          action="Take it over"
          disabled={busy}
          error={error}
          onSubmit={async () => (await send("resume", { take_over: true })) && setAsking(false)}
          onClose={() => setAsking(false)}
        >
          <p>
            It goes on at this server, with the server's agents and logins. The episode under way on {machine} is lost, and done
            again.
          </p>
        </FormDialog>
      )}
    </div>
  );
}
