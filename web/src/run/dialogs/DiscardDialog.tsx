import { useState } from "preact/hooks";
import { Refusal, request, runPath } from "../../api/client";
import type { Removed } from "../../api/generated";
import { useResource } from "../../api/useResource";
import { useWrite } from "../../api/useWrite";
import { capitalize } from "../../lib/format";
import { Checkbox } from "../../ui/Field";
import { FormDialog } from "../../ui/FormDialog";
import { Problem } from "../../ui/Problem";
import { closeDialog } from "./open";

async function refusalOf(path: string, signal: AbortSignal): Promise<string> {
  try {
    await request(path, { method: "DELETE", signal });
    return "";
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
}

/** Gives what would be lost, or "" for nothing. It throws a refusal that giving that up would not get past. */
async function getLoss(path: string, signal: AbortSignal): Promise<string> {
  const refusal = await refusalOf(path, signal);
  const final = refusal && (await refusalOf(`${path}&force=true`, signal));
  if (final) throw new Refusal(final);
  // What follows the first clause is advice for a terminal.
  return refusal
    .replace(/work; publish or merge it.*/s, "work, which would then be only on its branch in your repository")
    .replace(/; .*(--force|`force`).*/s, "");
}

export function DiscardDialog({ id, stored }: { id: string; stored?: boolean }) {
  const { data: loss, error: obstacle } = useResource(`${runPath(id)}?dry_run=true`, 0, getLoss);
  const [force, setForce] = useState(false);
  const { send, busy, error } = useWrite<Removed>();
  async function discard() {
    if (await send(`${runPath(id)}?force=${String(force)}`, {}, { method: "DELETE" })) location.hash = "#/";
  }
  return (
    <FormDialog
      title="Discard this run?"
      action="Discard"
      danger
      disabled={busy || loss === undefined || (loss !== "" && !force)}
      error={error ?? obstacle}
      onSubmit={discard}
      onClose={closeDialog}
    >
      <p>
        Its record, its checkpoints and its own copy of the project are deleted for good. Your checkout and its branch there stay.
        {stored && " It leaves its store too, and so every machine."}
      </p>
      {loss && (
        <>
          <Problem message={`${capitalize(loss)}.`} />
          <Checkbox label="Discard it even so" checked={force} onChange={setForce} />
        </>
      )}
    </FormDialog>
  );
}
