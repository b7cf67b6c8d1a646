import { type ComponentChildren } from "preact";
import type { Run, Step } from "../api/generated";
import { capitalize, compactNumber, cost, count, dollars, moment, qualified, span, tokensOf } from "../lib/format";
import { outOfDate, runLook } from "../ui/looks";
import { Meter } from "../ui/Meter";
import { Elapsed } from "../ui/Time";
import { isAtRest } from "./control/limits";
import { Opens } from "./dialogs/open";

interface Props {
  run: Run;
  steps: Step[];
}

function Tile({
  label,
  value,
  aside,
  children,
}: {
  label: string;
  value: ComponentChildren;
  aside?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <div class="tile" role="group" aria-label={label}>
      <span class="label">{label}</span>
      <span class="tile-value">
        <strong>{value}</strong> {aside}
      </span>
      <span class="tile-note">{children}</span>
    </div>
  );
}

/** What is proven, what is happening, how far along it is and what it has cost. */
export function Overview({ run, steps }: Props) {
  return (
    <div class="overview card flush">
      <Proven run={run} />
      <Now run={run} steps={steps} />
      <Tile label="Round" value={run.round} aside={`of ${run.max_rounds}`}>
        <TimeSpent run={run} />
      </Tile>
      <Cost run={run} steps={steps} />
    </div>
  );
}

function Proven({ run: { requirements, checks, round } }: { run: Run }) {
  const total = requirements.length;
  const proven = requirements.filter(({ tone }) => tone === "good").length;
  const stale = requirements.filter(({ stale }) => stale).length;
  const failing = checks.filter(({ passed, kind, stale }) => !passed && !(kind && stale)).length;
  return (
    <Tile label="Proven" value={total ? proven : "Nothing yet"} aside={total > 0 && `of ${count(total, "requirement")}`}>
      {total ? <Meter parts={requirements.map(({ tone }) => tone)} /> : "No requirements so far"}
      {stale > 0 && `${stale} ${outOfDate}`}
      {total > 0 && failing > 0 && round > 0 && (
        <span class="toned" data-tone="bad">
          {proven === total && "but "}
          {count(failing, "check")} failed
        </span>
      )}
    </Tile>
  );
}

/** Counts and words time as the report does. */
function TimeSpent({ run }: { run: Run }) {
  const clock = (seconds: number, moving: boolean) =>
    moving ? <Elapsed since={Date.parse(run.updated_at) - seconds * 1000} /> : span(seconds * 1000);
  const retrying = run.status === "retrying";
  return (
    <>
      {clock(run.worked_seconds - run.provider_seconds, run.status === "running")} working
      {(retrying || run.provider_seconds > 0) && (
        <span class="further">{clock(run.provider_seconds, retrying)} waiting for providers</span>
      )}
    </>
  );
}

function Now({ run, steps }: Props) {
  if (run.status !== "running" || run.group === "queued") {
    return (
      <Tile label="Now" value={runLook(run).label}>
        since {moment(run.restored ? run.updated_at : (run.ended_at ?? run.updated_at))}
      </Tile>
    );
  }
  const call = steps.findLast(({ kind }) => kind === "tool_call");
  const since = Date.parse(run.episode?.start ?? run.updated_at);
  return (
    <Tile label="Now" value={capitalize(run.activity ?? "starting")} aside={<Elapsed since={since} />}>
      {call ? <span class="mono">{[call.tool, call.text].join(" ")}</span> : (run.episode?.agent ?? "vigil")}
    </Tile>
  );
}

function Cost({ run, steps }: Props) {
  const { usage, budget } = run;
  const live = steps.findLast((step) => step.usage)?.usage;
  // The figure is the one in the list, so what the episode under way has spent is shown apart.
  const spent = usage.cost_usd ?? live?.cost_usd;
  const pending = usage.cost_usd == null ? undefined : live?.cost_usd;
  const tokens = tokensOf(usage) + tokensOf(live);
  const known = spent != null;
  const partial = known && Boolean(usage.unpriced_episodes);
  const estimated = usage.cost_usd == null ? live?.estimated : usage.estimated;
  const figure = known ? qualified(spent, { cost_is_partial: partial, cost_is_estimated: estimated }) : cost(spent);
  const unspent = !known && !usage.unpriced_episodes;
  const value = unspent ? (run.episode ? "Not yet known" : "Nothing yet") : figure;
  return (
    <Tile label="Cost" value={value} aside={budget.cost_usd ? `of ${dollars(budget.cost_usd)}` : undefined}>
      {pending ? `and ${dollars(pending)} under way` : tokens ? `${compactNumber(tokens)} tokens` : "no tokens reported"}
      {partial && `, ${count(usage.unpriced_episodes ?? 0, "episode")} unpriced`}
      {(!isAtRest(run) || run.pull_request?.following) && !run.parent && run.actions.length > 0 && (
        <Opens dialog="budget" label="Change the budget…" class="link further" />
      )}
    </Tile>
  );
}
