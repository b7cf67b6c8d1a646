import type { Night, Report, ReportCost, Summary } from "../api/generated";
import { useResource } from "../api/useResource";
import { count } from "../lib/format";
import { useNow } from "../lib/useNow";
import { isAtRest } from "../run/control/limits";
import { ReportBody } from "../run/report/ReportView";
import { spent } from "../run/report/Spending";
import { runLink } from "../shell/route";
import { Fold } from "../ui/Fold";
import { Icon } from "../ui/Icon";
import { Pending } from "../ui/Pending";
import { runLook } from "../ui/looks";

/** What vigil report prints with no id. */
export function NightPage({ runs }: { runs: Summary[] | undefined }) {
  // A report reads every journal, so it is loaded again only when a row's facts change, and each minute for the times.
  const facts = runs?.map((run) => [
    run.id,
    run.label,
    run.group,
    run.round,
    run.requirements_met,
    run.cost_usd,
    isAtRest(run) && run.updated_at,
  ]);
  const { data: night, error } = useResource<Night>("report", [Math.floor(useNow(60_000) / 60_000), facts].join());
  return (
    <div class="page stack">
      <h1>Last night</h1>
      {night ? <Reports night={night} /> : <Pending error={error} />}
    </div>
  );
}

function Reports({ night: { runs, latest, archived } }: { night: Night }) {
  if (runs.length === 0) {
    return (
      <p class="empty">
        No run was active in the last 24 hours. {latest && <a href={runLink(latest.id, "report")}>The latest was {latest.id}.</a>}
      </p>
    );
  }
  const tally = [...new Set(runs.map(({ label }) => label))].map(
    (label) => `${runs.filter((run) => run.label === label).length} ${label}`,
  );
  return (
    <>
      <p>
        {count(runs.length, "run")} in the last 24 hours: {tally.join(", ")}. Cost: {spent(total(runs))}.
        {archived && ` That leaves out ${count(archived, "archived run")}.`}
      </p>
      <ul class="card flush rows" aria-label="Reports">
        {runs.map((report) => (
          <li key={report.id}>
            <Fold class="round" summary={<Outcome report={report} />}>
              <div class="stack">
                <a href={runLink(report.id)}>Open run {report.id}</a>
                {report.status === "damaged" ? <p class="plain">{report.why}</p> : <ReportBody report={report} />}
              </div>
            </Fold>
          </li>
        ))}
      </ul>
    </>
  );
}

function Outcome({ report }: { report: Report }) {
  const { name, tone, label } = runLook(report);
  return (
    <>
      <Icon name={name} tone={tone} />
      <span class="grow clipped">
        <strong>{report.id}</strong> {report.task}
      </span>
      <span class="toned" data-tone={tone}>
        {label}
      </span>
    </>
  );
}

function total(reports: Report[]): ReportCost {
  const known = reports.flatMap(({ cost }) => cost.usd ?? []);
  return {
    usd: known.length > 0 ? known.reduce((sum, usd) => sum + usd) : null,
    tokens: reports.reduce((sum, { cost }) => sum + cost.tokens, 0),
    estimated: reports.some(({ cost }) => cost.estimated),
    unpriced_episodes: reports.reduce(
      (sum, { cost, status }) => sum + (status === "damaged" ? 1 : (cost.unpriced_episodes ?? 0)),
      0,
    ),
  };
}
