import type { Summary } from "../api/types";
import { baseName } from "../lib/format";
import { runLink } from "../shell/route";
import { Icon } from "../ui/Icon";
import { Meter } from "../ui/Meter";
import { Price } from "../ui/Price";
import { Ago } from "../ui/Time";
import { noLongerProven, statuses } from "./status";

export function RunRow({ run, selected }: { run: Summary; selected: boolean }) {
  const { name, tone, label } = run.no_longer_proven ? noLongerProven : statuses[run.status];
  const { requirements_met: met, requirements_total: total } = run;
  const reason = run.status === "completed" ? undefined : run.reason;
  const names = run.task ? new Set([baseName(run.project ?? ""), run.id]) : [];
  return (
    <a class="run-row" href={runLink(run.id)} aria-current={selected ? "page" : undefined}>
      <Icon name={name} tone={tone} />
      <span class="run-row-task">{run.task || run.id}</span>
      <span class="run-row-where">{[...names, reason].filter(Boolean).join(" · ")}</span>
      <span class="run-row-facts">
        <span class="toned" data-tone={tone}>
          {run.status === "waiting" ? "Waiting" : label}
        </span>
        {run.status !== "damaged" && (
          <>
            <span class="run-row-proof">
              <Meter parts={Array.from({ length: total }, (_, i) => (i < met ? "good" : "quiet"))} />
              {total > 0 && `${met}/${total} met`}
            </span>
            {run.unspent ? <span /> : <Price usd={run.cost_usd} />}
            <span>{run.created_at && <Ago at={run.created_at} />}</span>
          </>
        )}
      </span>
    </a>
  );
}
