import type { Created } from "../api/generated";
import { plainly } from "../create/fields";
import { Store, useStore } from "../lib/store";
import { Card } from "../ui/Card";

export const justCreated = new Store<Created | undefined>(undefined);

/** What the server said when this page started the run: who pays, the cap, any warnings. */
export function StartNotes({ id }: { id: string }) {
  const created = useStore(justCreated);
  const notes = [...(created?.warnings ?? []), ...(created?.notes ?? [])];
  if (created?.id !== id || notes.length === 0) return null;
  const dismiss = (
    <button type="button" class="link" onClick={() => justCreated.set(undefined)}>
      Dismiss
    </button>
  );
  return (
    <Card title="Started" aside={dismiss}>
      <ul class="bullets muted">
        {notes.map((note) => (
          <li key={note}>{plainly(note)}</li>
        ))}
      </ul>
    </Card>
  );
}
