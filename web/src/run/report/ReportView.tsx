import { runPath } from "../../api/client";
import type { Report, ReportFile } from "../../api/report";
import type { Run } from "../../api/types";
import { useResource } from "../../api/useResource";
import { capital, count, player } from "../../lib/format";
import { passLook, statuses, verdicts } from "../../runs/status";
import { Line } from "../../ui/Line";
import { Pending } from "../../ui/Pending";
import { ListPart, Part, type Entry } from "./Part";
import { Spending } from "./Spending";

const stale = "files have changed since";
const caution = { name: "warning", tone: "warn" } as const;
const whySensitive = { test: "", check_config: "It can change what a check does.", named_by_check: "A check names it." };

function fileEntry({ path, status, added, removed, binary, mode_only: modeOnly }: ReportFile): Entry {
  const size = modeOnly ? "mode only" : binary ? "binary" : `+${added} −${removed}`;
  return { text: <span class="mono">{path}</span>, note: status === "ignored" ? status : `${status}, ${size}` };
}

function Publication({ commit, remote, pull_request: request, behind }: NonNullable<Report["publication"]>) {
  return (
    <p>
      Commit <code>{commit.slice(0, 12)}</code> is published to {remote}
      {behind && `; ${stale}`}.{" "}
      {request?.startsWith("https://") && (
        <a href={request} title={request} target="_blank" rel="noopener noreferrer">
          Pull request
        </a>
      )}
    </p>
  );
}

function checkEntry({ command, passed, passed_before: before, verdict, stale: old }: Report["checks"][number]): Entry {
  const history = before === null ? "" : `; ${before ? "passed" : "failed"} before the run`;
  return {
    look: passed === null ? verdicts.unknown : passLook(passed),
    text: <span class="mono">{command}</span>,
    note: verdict + (old ? `; ${stale}` : history),
  };
}

export function toneOf({ status, proven }: Report) {
  return status === "completed" && !proven ? "warn" : statuses[status].tone;
}

/** What vigil report prints. */
export function ReportView({ run }: { run: Run }) {
  const { data: report, error } = useResource<Report>(`${runPath(run.id)}/report`, `${run.seq} ${run.status}`);
  return report ? <ReportBody report={report} /> : <Pending error={error} />;
}

export function ReportBody({ report }: { report: Report }) {
  const unknown = report.files_error && `Unknown: ${report.files_error}`;
  const metLast = report.requirements.toSorted((a, b) => Number(a.status === "met") - Number(b.status === "met"));
  const largestFirst = report.files.toSorted((a, b) => b.added + b.removed - a.added - a.removed);
  return (
    <div class="report">
      <h2 class="toned" data-tone={toneOf(report)}>
        {statuses[report.status].label}
      </h2>
      <p class="plain">{capital(report.why)}</p>
      {report.failure && !report.why.includes(report.failure.message) && (
        <blockquote class="plain">{report.failure.message}</blockquote>
      )}
      {report.branch && (
        <p>
          The work is on the branch <code>{report.branch}</code> in {report.repository}.
        </p>
      )}
      {report.publication && <Publication {...report.publication} />}
      {report.next.length > 0 && (
        <ListPart
          title="Next"
          entries={report.next.map(({ lead, command }) => ({ text: [`${lead}: `, <code key="command">{command}</code>] }))}
        />
      )}
      <ListPart
        title="Proof"
        none="No requirements were stated."
        entries={metLast.map((r) => ({
          look: verdicts[r.status],
          text: <Line text={`${r.id}: ${r.text}`} />,
          note: r.stale ? stale : "",
          detail: r.evidence && <Line text={r.evidence} />,
        }))}
      />
      <ListPart
        title="Check results"
        none="None were set, so the audit alone is the proof."
        entries={report.checks.map(checkEntry)}
      />
      {report.warnings.length > 0 && (
        <ListPart title="Warnings" entries={report.warnings.map((text) => ({ look: caution, text }))} />
      )}
      <div class="report-pairs">
        <ListPart
          title="Tests changed or deleted"
          none={unknown}
          entries={report.tests_changed.map((file) => ({
            ...fileEntry(file),
            look: caution,
            detail: file.sensitive && whySensitive[file.sensitive],
          }))}
        />
        <ListPart
          title="Requirements reworded or dropped"
          entries={report.dropped.map((d) => ({
            look: caution,
            text: `${d.id}: ${d.text}`,
            note: `${d.how} in round ${d.round}`,
          }))}
        />
        <ListPart
          title="Assumptions"
          entries={report.assumptions.map((a) => ({
            look: caution,
            text: a.assumed,
            detail: a.question && `Nobody answered: ${a.question}`,
          }))}
        />
        <ListPart
          title="Denied commands"
          entries={report.denied.map((d) => ({
            look: caution,
            text: <span class="mono">{d.call}</span>,
            note: count(d.times, "time"),
            detail: d.reason,
          }))}
        />
      </div>
      {report.instructions.length > 0 && (
        <ListPart
          title="Instructions since the task"
          entries={report.instructions.map(({ text, question }) => ({ text, detail: question }))}
        />
      )}
      <ListPart title="Files changed" none={unknown} entries={largestFirst.map(fileEntry)} />
      {report.escalations.length > 0 && (
        <Part title="Escalated after two failed steps">
          {report.escalations.map((e) => (
            <p key={e.from_round}>
              {player(e)} took over in round {e.from_round}
              {e.back_in_round !== undefined && `, and handed back in round ${e.back_in_round}`}.
            </p>
          ))}
        </Part>
      )}
      <Spending report={report} />
    </div>
  );
}
