import { runPath } from "../api/client";
import type { ArchiveRequest, Decided, Run, Summary } from "../api/generated";
import { useWrite } from "../api/useWrite";
import { useStore } from "../lib/store";
import { Combine } from "../runs/Combine";
import { Card } from "../ui/Card";
import { Download } from "../ui/Download";
import { PlanSteps } from "../ui/PlanSteps";
import { Problem } from "../ui/Problem";
import { isAtRest } from "./control/limits";
import { Opens } from "./dialogs/open";
import { justRestored } from "./dialogs/RestoreDialog";
import { Published } from "./report/ReportView";

function whereItIs({ branch, publication, workspace }: Run) {
  if (publication) return <Published {...publication} />;
  if (branch?.worktree && branch.commit) {
    return (
      <p>
        It is on the branch <code>{branch.name}</code> of your repository.
      </p>
    );
  }
  return (
    <p>
      It is in <span class="mono">{workspace}</span>.
    </p>
  );
}

/** What can be done with a run that has ended. */
export function Decide({ run, runs }: { run: Run; runs: Summary[] }) {
  const { send, busy, error } = useWrite<Decided>();
  const restored = useStore(justRestored);
  if (!isAtRest(run) || run.parent || run.actions.length === 0) return null;
  const archived = run.group === "archived";
  const hasWork = !run.no_checkpoint && run.round > 0;
  const unpublished =
    !run.publication || Boolean(run.publication.behind) || run.pull_request?.feedback?.some(({ reply }) => reply);
  return (
    <Card title="The work">
      {hasWork ? whereItIs(run) : <p class="muted">There is none so far.</p>}
      {restored?.id === run.id && restored.seq === run.seq && <PlanSteps steps={restored.steps} />}
      <div class="actions">
        {hasWork && run.branch?.remote && (
          <Opens dialog="publish" label="Publish…" class={run.proven && unpublished ? "button primary" : "button"} />
        )}
        {hasWork && (
          <Download url={`${runPath(run.id)}/patch`} name={`${run.id}.patch`} label="Download the patch" class="button" />
        )}
        {hasWork && <Opens dialog="restore" label="Go back…" />}
        {run.proven && run.branch && <Combine runs={runs} first={run.id} />}
        <button
          type="button"
          class="button"
          disabled={busy}
          onClick={() => void send(`${runPath(run.id)}/archive`, { undo: archived } satisfies ArchiveRequest)}
        >
          {archived ? "Take out of the archive" : "Archive"}
        </button>
        <Opens dialog="discard" label="Discard…" />
      </div>
      <Problem message={error} />
    </Card>
  );
}
