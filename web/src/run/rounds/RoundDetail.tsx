import { type ComponentChildren } from "preact";
import { runPath } from "../../api/client";
import type { Episode, Role, Round, Run, Step } from "../../api/generated";
import { useResource } from "../../api/useResource";
import { count } from "../../lib/format";
import { runLink } from "../../shell/route";
import { Fold } from "../../ui/Fold";
import { Markdown } from "../../ui/Markdown";
import { Pending } from "../../ui/Pending";
import { Problem } from "../../ui/Problem";
import { isAtRest } from "../control/limits";
import { Opens } from "../dialogs/open";
import { Changes } from "../files/Changes";
import { FileView } from "../files/FileView";
import { AuditView } from "./AuditView";
import { CheckView } from "./CheckView";
import { EpisodeView } from "./EpisodeView";
import { EventLog } from "./EventLog";
import { PlanView } from "./PlanView";

function Stage({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <div class="stage" role="group" aria-label={title}>
      <h3 class="label">{title}</h3>
      <div class="stage-body">{children}</div>
    </div>
  );
}

export function RoundDetail({ n, run, steps }: { n: number; run: Run; steps: Step[] }) {
  const { data: round, error } = useResource<Round>(`${runPath(run.id)}/rounds/${n}`, n === run.round ? run.seq : 0);
  if (!round) return <Pending error={error} />;

  const view = (episode: Episode) => <EpisodeView key={episode.n} run={run} episode={episode} live={steps} />;
  const stage = (title: string, role: Role, result: ComponentChildren) => {
    const episodes = round.episodes.filter((episode) => episode.role === role);
    return (
      episodes.length > 0 && (
        <Stage title={title}>
          {result}
          {episodes.map(view)}
        </Stage>
      )
    );
  };
  return (
    <div class="stages">
      <Problem message={round.problem} />
      {stage("Plan", "manager", round.plan && <PlanView plan={round.plan} />)}
      {stage(
        "Work",
        "executor",
        round.claim && (
          <blockquote title="The executor's claim">
            <Markdown text={round.claim} />
          </blockquote>
        ),
      )}
      {round.screenshot && (
        <Stage title="Screen">
          <FileView name={`screen-after-round-${n}.png`} url={round.screenshot} image />
        </Stage>
      )}
      {round.to_checkpoint !== round.from_checkpoint && (
        <Stage title="Changes">
          <Changes run={run} from={round.from_checkpoint} to={round.to_checkpoint} />
        </Stage>
      )}
      {round.checks.length > 0 && (
        <Stage title="Checks">
          {round.checks.map((check, i) => (
            <CheckView key={i} check={check} />
          ))}
        </Stage>
      )}
      {stage(
        "Audit",
        "auditor",
        round.audits.map((audit) => <AuditView key={audit.episode} audit={audit} failedChecks={round.failed_checks} />),
      )}
      {stage("Reply", "reporter", null)}
      <Stage title="Log">
        <Fold class="minor" summary={count(round.events.length, "event")}>
          <EventLog events={round.events} />
          <a href={runLink(run.id, "rounds", n)}>Link to this round</a>
        </Fold>
        {isAtRest(run) && !run.parent && run.actions.length > 0 && !run.no_checkpoint && (
          <Opens dialog="restore" round={n} label={n === 0 ? "Go back to the start…" : "Go back to this round…"} class="link" />
        )}
      </Stage>
    </div>
  );
}
