import { useRun } from "../api/useRun";
import type { Tab } from "../shell/route";
import { Icon } from "../ui/Icon";
import { Pending } from "../ui/Pending";
import { GateCard } from "./control/GateCard";
import { Instructions } from "./control/Instructions";
import { Overview } from "./Overview";
import { Proof } from "./Proof";
import { RunHeader } from "./RunHeader";
import { Services } from "./Services";
import { Setup } from "./Setup";
import { Caveats, Ending, Escalation, Reply, Retry } from "./Notices";
import { StartNotes } from "./StartNotes";
import { Family } from "./Tasks";
import { TimelineCard } from "./timeline/TimelineCard";
import { Views } from "./Views";

interface Props {
  id: string;
  tab: Tab;
  round?: number;
  /** No command could reach the run. */
  readOnly: boolean;
}

export function RunPage({ id, tab, round, readOnly }: Props) {
  const { run: latest, steps, error } = useRun(id);
  const run = latest && readOnly ? { ...latest, actions: [] } : latest;
  const back = (
    <a class="back" href="#/">
      <Icon name="back" /> All runs
    </a>
  );
  if (!run || error) {
    return (
      <div class="page stack">
        {back}
        {error && <h1>Run {id} cannot be shown</h1>}
        <Pending error={error} />
      </div>
    );
  }
  return (
    <div class="page run stack">
      {back}
      <RunHeader run={run} />
      {run.gate && run.actions.includes("answer") && <GateCard key={run.gate.id} run={run} gate={run.gate} />}
      <Retry run={run} />
      <Escalation run={run} />
      <Ending run={run} />
      <StartNotes id={id} />
      <Overview run={run} steps={steps} />
      <div class="columns">
        <div class="column-lead stack">
          <Reply run={run} />
          <Family run={run} />
          <Caveats run={run} />
        </div>
        <div class="column-side stack">
          <Proof run={run} />
          <Instructions run={run} />
          <Services run={run} />
          <Setup run={run} />
        </div>
        <div class="column-main stack">
          <TimelineCard run={run} />
          <Views run={run} steps={steps} tab={tab} round={round} />
        </div>
      </div>
    </div>
  );
}
