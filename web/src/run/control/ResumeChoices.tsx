import type { ResumeRequest, Run } from "../../api/generated";
import { useCommand } from "../../api/useCommand";
import { useNow } from "../../lib/useNow";
import { Problem } from "../../ui/Problem";
import { Opens } from "../dialogs/open";
import { raise, spentLimits } from "./limits";

/** The one-click way to resume. Its label names every limit that it raises. */
function quickResume(run: Run, now: number): { label: string; body: ResumeRequest } | undefined {
  if (run.status === "queued") return { label: "Start now", body: {} };
  if (run.status === "retrying") return { label: "Try now", body: {} };
  if (run.status !== "incomplete" && run.status !== "completed") return { label: "Resume", body: {} };
  const raises = spentLimits(run, now).map((limit) => raise(run, limit));
  if (!raises.every((more) => more !== undefined)) return undefined;
  return {
    label:
      `${!run.restored ? "Resume" : run.restored.back ? "Prove it again" : "Work on from here"} ${raises.map(({ words }) => words).join(", ")}`.trim(),
    body: raises.reduce((all, { body }) => ({ ...all, ...body }), {}),
  };
}

export function ResumeChoices({ run }: { run: Run }) {
  const { send, busy, error } = useCommand(run.id);
  const quick = quickResume(run, useNow(30_000));
  return (
    <>
      <div class="actions">
        {quick && (
          <button
            type="button"
            class={run.restored && !run.restored.back ? "button" : "button primary"}
            disabled={busy}
            onClick={() => void send("resume", quick.body)}
          >
            {quick.label}
          </button>
        )}
        <Opens dialog="resume" label={run.status === "queued" ? "Start with changes…" : "Resume with changes…"} />
      </div>
      <Problem message={error} />
    </>
  );
}
