import { runPath } from "../../api/client";
import type { Resumption, Run } from "../../api/types";
import { useWrite } from "../../api/useWrite";
import { useNow } from "../../lib/useNow";
import { Problem } from "../../ui/Problem";
import { raise, spentLimits } from "./limits";
import { ResumeWithChanges } from "./ResumeWithChanges";

/** The obvious way on, which says on its face any limit that it raises. */
function quickResume(run: Run, now: number): { label: string; body: Resumption } | undefined {
  if (run.status === "queued") return { label: "Start now", body: {} };
  if (run.status === "retrying") return { label: "Try now", body: {} };
  if (run.status !== "incomplete") return { label: "Resume", body: {} };
  const raises = spentLimits(run, now).map((limit) => raise(run, limit));
  if (!raises.every((more) => more !== undefined)) return undefined;
  return {
    label: `Resume ${raises.map(({ words }) => words).join(", ")}`,
    body: raises.reduce((all, { body }) => ({ ...all, ...body }), {}),
  };
}

export function ResumeChoices({ run }: { run: Run }) {
  const { send, busy, error } = useWrite();
  const quick = quickResume(run, useNow(30_000));
  return (
    <>
      <div class="actions">
        {quick && (
          <button
            type="button"
            class="button primary"
            disabled={busy}
            onClick={() => void send(`${runPath(run.id)}/resume`, quick.body)}
          >
            {quick.label}
          </button>
        )}
        <ResumeWithChanges run={run} label={run.status === "queued" ? "Start with changes…" : "Resume with changes…"} />
      </div>
      <Problem message={error} />
    </>
  );
}
