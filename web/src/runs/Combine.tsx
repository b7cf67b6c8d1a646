import { useState } from "preact/hooks";
import type { Created, CreateRequest, Summary } from "../api/generated";
import { useWrite } from "../api/useWrite";
import { inputFor, MoreSettings, Setting } from "../create/Setting";
import { readSettings } from "../create/settings";
import { useDraftForm } from "../lib/drafts";
import { justCreated } from "../run/StartNotes";
import { runLink } from "../shell/route";
import { Checkbox, Field } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";

const mostOffered = 50;

/** Starts a run that lands several on one branch. It shows nothing unless two runs of a project could be combined. */
export function Combine({ runs, first }: { runs: Summary[]; first?: string }) {
  const [chosen, setChosen] = useState<string[]>();
  const { send, busy, error } = useWrite<Created>();
  const form = useDraftForm("combine");
  const proven = runs.filter((run) => run.proven && run.group !== "archived");
  const project = runs.find(({ id }) => id === (chosen?.[0] ?? first))?.project;
  const offered = proven.filter((run) => project === undefined || run.project === project).slice(0, mostOffered);
  const possible = new Set(offered.map((run) => run.project)).size < offered.length;

  async function combine() {
    const build = (): CreateRequest => ({
      ...readSettings(form.value),
      merge: chosen,
      id: form.value("id") || undefined,
      base: form.value("base") || undefined,
    });
    const run = await send("runs", build);
    if (!run) return;
    form.clear();
    justCreated.set(run);
    setChosen(undefined);
    location.hash = runLink(run.id);
  }
  return (
    <>
      {possible && (
        <button type="button" class="button" onClick={() => setChosen(first ? [first] : [])}>
          Combine runs…
        </button>
      )}
      {chosen && (
        <FormDialog
          title="Combine runs"
          action="Combine"
          disabled={busy || chosen.length < 2}
          error={error}
          onSubmit={combine}
          onClose={() => setChosen(undefined)}
        >
          <p>
            A new run puts their work on one branch, in the order that you tick them, and proves it together. They stay as they
            are.
          </p>
          {offered.map(({ id, task }) => (
            <Checkbox
              key={id}
              label={`${id}: ${task.slice(0, 80)}`}
              checked={chosen.includes(id)}
              onChange={(on) => setChosen(on ? [...chosen, id] : chosen.filter((other) => other !== id))}
            />
          ))}
          <div class="field-row wide">
            <Field label="Name">
              <input {...form.field("id")} {...inputFor("text")} />
            </Field>
            <Field label="Start from">
              <input {...form.field("base")} {...inputFor("text")} />
            </Field>
          </div>
          <Setting form={form} name="checks" hint="They must pass besides those of all the runs." />
          <MoreSettings form={form} placed={["checks"]} />
        </FormDialog>
      )}
    </>
  );
}
