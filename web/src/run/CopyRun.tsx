import { useState } from "preact/hooks";
import type { Run } from "../api/generated";
import { copyOf } from "../create/memory";
import { draftForm } from "../lib/drafts";
import { FormDialog } from "../ui/FormDialog";

/** Opens the form for a new run with this one's task and settings. It asks before it replaces a task that is being written. */
export function CopyRun({ run }: { run: Run }) {
  const [asking, setAsking] = useState(false);
  const form = draftForm("new");
  function copy() {
    form.clear();
    form.set(copyOf(run));
    location.hash = "#/new";
  }
  return (
    <>
      <button
        type="button"
        class="link"
        onClick={() => (["", run.task.trim()].includes(form.value("task")) ? copy() : setAsking(true))}
      >
        Copy to a new run
      </button>
      {asking && (
        <FormDialog
          title="Replace the new run that you began?"
          action="Replace it"
          danger
          onSubmit={copy}
          onClose={() => setAsking(false)}
        >
          <p class="plain">{form.value("task").slice(0, 300)}</p>
        </FormDialog>
      )}
    </>
  );
}
