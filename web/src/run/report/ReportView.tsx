import { runPath } from "../../api/client";
import type { Publication, Report, ReportCheck, ReportFile, Run } from "../../api/generated";
import { useCommand } from "../../api/useCommand";
import { useResource } from "../../api/useResource";
import { plainly } from "../../create/fields";
import { capitalize, choiceLabel, count } from "../../lib/format";
import { External } from "../../ui/External";
import { Line } from "../../ui/Line";
import { checkLook, outOfDate, requirementLook, runLook } from "../../ui/looks";
import { Pending } from "../../ui/Pending";
import { Problem } from "../../ui/Problem";
import { TaskList } from "../Tasks";
import { Judgements } from "./Judgements";
import { ListPart, Part, type Entry } from "./Part";
import { Spending } from "./Spending";

const caution = { name: "warning", tone: "warning" } as const;
const whySensitive = { test: "", check_config: "It can change what a check does.", named_by_check: "A check names it." };

export function fileEntry({ path, status, renamed_from: from, added, removed, binary, mode_only: modeOnly }: ReportFile): Entry {
  const size = modeOnly ? "mode only" : binary ? "binary" : `+${added} −${removed}`;
  const note = status === "ignored" ? status : `${from ? "renamed" : status}, ${size}`;
  return { text: <span class="mono">{from ? `${from} → ${path}` : path}</span>, note };
}

export function Published({ commit, remote, branch, pull_request: request, link, behind }: Publication) {
  return (
    <p>
      Commit <code>{commit.slice(0, 12)}</code> is published as <code>{branch}</code> to {remote}
      {behind && "; files have changed since"}. <External href={request}>Pull request</External>
      <External href={link}>Open a pull request there</External>
    </p>
  );
}

function CatchUp({ id }: { id: string }) {
  const { send, busy, error } = useCommand(id);
  return (
    <div class="actions">
      <button type="button" class="button" disabled={busy} onClick={() => void send("resume", { base: "" })}>
        Bring it up to date, and prove it again
      </button>
      <Problem message={error} />
    </div>
  );
}

function checkEntry(check: ReportCheck): Entry {
  const look = checkLook(check);
  const history =
    check.passed_before === null || check.stale ? "" : `; ${check.passed_before ? "passed" : "failed"} before the run`;
  const { kind, tests } = check;
  return {
    look,
    text: <span class="mono">{check.command}</span>,
    note: (check.by === "manager" ? "the manager's, " : "") + (kind ? `${kind} check, ` : "") + look.label + history,
    detail:
      tests &&
      `${count(tests.passed, "test")} passed: ${tests.fixed} fixed, ${tests.added} added, ${tests.still_failing?.count ?? 0} still failing`,
  };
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
      <h2 class="toned" data-tone={report.tone}>
        {runLook(report).label}
      </h2>
      <p class="plain">{capitalize(plainly(report.why))}</p>
      {report.failure && !report.why.includes(report.failure.message) && (
        <blockquote class="plain">{report.failure.message}</blockquote>
      )}
      {report.best_note && <p>{report.best_note}</p>}
      {report.branch && (
        <p>
          The work is on the branch <code>{report.branch}</code> in {report.repository}.
        </p>
      )}
      {report.behind && (
        <p>
          It is {count(report.behind.commits, "commit")} behind <code>{report.behind.base}</code>, and{" "}
          {report.behind.merges ? "still merges" : "no longer merges"}.
        </p>
      )}
      {report.behind && <CatchUp id={report.id} />}
      {report.publication && <Published {...report.publication} />}
      <TaskList tasks={report.tasks} />
      <ListPart
        title="Proof"
        none="No requirements were stated."
        entries={metLast.map((r) => ({
          look: requirementLook(r),
          text: <Line text={`${r.id}: ${r.text}`} />,
          note: r.stale ? `(${outOfDate})` : "",
          detail: r.evidence && <Line text={r.evidence} />,
        }))}
      />
      <ListPart
        title="Check results"
        none="None were set, so the audit alone is the proof."
        entries={report.checks.map(checkEntry)}
      />
      <Judgements report={report} />
      {report.warnings.length > 0 && (
        <ListPart title="Warnings" entries={report.warnings.map((text) => ({ look: caution, text: plainly(text) }))} />
      )}
      <div class="report-pairs">
        <ListPart
          title="Tests changed or deleted"
          none={unknown}
          entries={report.tests_changed.map((file) => ({
            ...fileEntry(file),
            look: caution,
            detail: file.only_adds ? "Lines were only added." : file.sensitive && whySensitive[file.sensitive],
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
              {choiceLabel(e)} took over in round {e.from_round}
              {e.back_in_round !== undefined && `, and handed back in round ${e.back_in_round}`}.
            </p>
          ))}
        </Part>
      )}
      <Spending report={report} />
    </div>
  );
}
