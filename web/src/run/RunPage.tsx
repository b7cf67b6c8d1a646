import { useEffect } from "preact/hooks";
import { Fragment } from "preact/jsx-runtime";
import type { Summary } from "../api/generated";
import { useRun } from "../api/useRun";
import { useStore } from "../lib/store";
import { type Tab } from "../shell/route";
import { Icon } from "../ui/Icon";
import { Pending } from "../ui/Pending";
import { GateCard, GateReminder } from "./control/GateCard";
import { Instructions } from "./control/Instructions";
import { Elsewhere } from "./Elsewhere";
import { Decide } from "./Decide";
import { DiscardDialog } from "./dialogs/DiscardDialog";
import { closeDialog, opened, Opens } from "./dialogs/open";
import { RunDialogs } from "./dialogs/RunDialogs";
import { SendComments } from "./files/Comments";
import { MetricCard } from "./MetricCard";
import { Caveats, Ending, Escalation, Reply, Retry } from "./Notices";
import { Overview } from "./Overview";
import { Proof } from "./Proof";
import { PullRequestCard } from "./PullRequestCard";
import { RunHeader } from "./RunHeader";
import { Services } from "./Services";
import { Setup } from "./Setup";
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
  canCreate: boolean;
  runs: Summary[] | undefined;
}

export function RunPage({ id, tab, round, readOnly, canCreate, runs = [] }: Props) {
  const { run: latest, steps, error } = useRun(id);
  const run = latest && readOnly ? { ...latest, actions: [] } : latest;
  const listed = runs.find((summary) => summary.id === id);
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
        {listed?.status === "damaged" && <Damaged id={id} />}
      </div>
    );
  }
  return (
    <div class="page run stack">
      {back}
      <RunHeader run={run} listed={listed} canCreate={canCreate} />
      {run.gate && run.actions.includes("answer") && (
        <Fragment key={run.gate.id}>
          <GateCard run={run} gate={run.gate} />
          <GateReminder gate={run.gate} />
        </Fragment>
      )}
      <Elsewhere run={run} />
      <Retry run={run} />
      <Escalation run={run} />
      <Ending run={run} listed={listed} />
      <StartNotes id={id} />
      <Overview run={run} steps={steps} />
      <Family run={run} runs={runs} />
      <div class="columns">
        <div class="column-lead stack">
          <Reply run={run} />
          <Decide run={run} runs={canCreate ? runs : []} />
          <PullRequestCard run={run} />
          <MetricCard run={run} />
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
      <SendComments run={run} />
      <RunDialogs run={run} listed={listed} />
    </div>
  );
}

function Damaged({ id }: { id: string }) {
  const which = useStore(opened);
  useEffect(() => closeDialog, []);
  return (
    <div class="actions">
      <Opens dialog="discard" label="Discard…" />
      {which && <DiscardDialog id={id} />}
    </div>
  );
}
