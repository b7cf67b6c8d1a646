import type { Summary } from "../api/generated";
import { plainly } from "../create/fields";
import { baseName, count } from "../lib/format";
import { useNow } from "../lib/useNow";
import { runLink } from "../shell/route";
import { Icon } from "../ui/Icon";
import { Meter } from "../ui/Meter";
import { Price } from "../ui/Price";
import { Ago } from "../ui/Time";
import { outOfDate, runLook } from "../ui/looks";
import { waitsFor } from "./waitsFor";

export function RunRow({ run, selected }: { run: Summary; selected: boolean }) {
  const { name, tone, label } = runLook(run);
  const { requirements_met: met, requirements_proven: proven, requirements_stale: stale, requirements_total: total } = run;
  useNow(30_000); // A queued run's time may come.
  const reason =
    run.status === "queued"
      ? waitsFor(run)
      : run.following
        ? "its pull request is followed"
        : !run.proven && plainly(run.reason ?? "");
  const tasks = run.task_counts && `${run.task_counts.landed} of ${count(run.task_counts.total, "task")} landed`;
  const names = run.task ? new Set([baseName(run.project ?? ""), run.id]) : [];
  return (
    <a class="run-row" href={runLink(run.id)} aria-current={selected ? "page" : undefined}>
      <Icon name={name} tone={tone} />
      <span class="run-row-task">{run.task || run.id}</span>
      <span class="run-row-where" data-whole={run.status === "queued"}>
        {[...names, run.machine && `on ${run.machine}`, tasks, reason].filter(Boolean).join(" · ")}
      </span>
      <span class="run-row-facts">
        <span class="toned" data-tone={tone}>
          {label}
        </span>
        {run.status !== "damaged" && (
          <>
            <span class="run-row-proof">
              <Meter parts={Array.from({ length: total }, (_, i) => (i < proven ? "good" : "faint"))} />
              {total > 0 &&
                (stale
                  ? `${stale}/${total} ${outOfDate}`
                  : run.no_longer_proven
                    ? `${proven}/${total} proven`
                    : `${met}/${total} met`)}
            </span>
            {run.unspent ? <span /> : <Price usd={run.cost_usd} doubts={run} />}
            <span>{run.created_at && <Ago at={run.created_at} />}</span>
          </>
        )}
      </span>
    </a>
  );
}
