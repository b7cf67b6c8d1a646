import { useState } from "preact/hooks";
import { getAll, runPath } from "../../api/client";
import type { Decided, RestoreRequest, RoundHead, Run } from "../../api/generated";
import { useResource } from "../../api/useResource";
import { useWrite } from "../../api/useWrite";
import { inputFor } from "../../create/Setting";
import { readNumber } from "../../lib/numbers";
import { Store } from "../../lib/store";
import { Checkbox, Field } from "../../ui/Field";
import { FormDialog } from "../../ui/FormDialog";
import { closeDialog } from "./open";

/** What the last restore from this page did. */
export const justRestored = new Store<Decided | undefined>(undefined);

export function useRestore(id: string) {
  const { send, ...state } = useWrite<Decided>();
  async function restore(body: RestoreRequest | (() => RestoreRequest)) {
    const done = await send(`${runPath(id)}/restore`, body);
    if (done) justRestored.set(done);
    return done;
  }
  return { restore, ...state };
}

export function RestoreDialog({ run, round = 0 }: { run: Run; round?: number }) {
  const { data: rounds = [] } = useResource<RoundHead[]>(`${runPath(run.id)}/rounds?limit=1000`, 0, getAll);
  const [point, setPoint] = useState(String(round));
  const [checkpoint, setCheckpoint] = useState("");
  const [ignored, setIgnored] = useState(false);
  const { restore, busy, error } = useRestore(run.id);

  function build(): RestoreRequest {
    if (point === "ignored") return { ignored: true };
    return point === "checkpoint"
      ? { checkpoint: readNumber(checkpoint, "count", "Checkpoint"), ignored }
      : { round: Number(point), ignored };
  }
  return (
    <FormDialog
      title="Go back"
      action="Go back"
      disabled={busy}
      error={error}
      onSubmit={async () => (await restore(build)) && closeDialog()}
      onClose={closeDialog}
    >
      <Field label="To">
        <select value={point} onInput={(event) => setPoint(event.currentTarget.value)}>
          <option value="0">the start, before any work</option>
          {rounds
            .toReversed()
            .map(({ n, title }) => n > 0 && <option key={n} value={n}>{`the end of round ${n}: ${title.slice(0, 60)}`}</option>)}
          <option value="checkpoint">a checkpoint</option>
          <option value="ignored">only my ignored files, as the run found them</option>
        </select>
      </Field>
      {point === "checkpoint" && (
        <Field label="Checkpoint">
          <input
            {...inputFor("count")}
            value={checkpoint}
            onInput={(event) => setCheckpoint(event.currentTarget.value)}
            required
          />
        </Field>
      )}
      {point !== "ignored" && (
        <>
          <Checkbox label="Bring back my ignored files too" checked={ignored} onChange={setIgnored} />
          <p>
            This changes the files in <span class="mono">{run.workspace}</span>, and no commit or branch. They are kept as they
            are now, so you can undo it. The run is then unproven until you resume it.
          </p>
        </>
      )}
    </FormDialog>
  );
}
