import { dollars, qualified } from "../../lib/format";
import type { Placed } from "./layout";

/** The run's cost over time, under the lanes and on their scale. */
export function CostLine({ placed }: { placed: Placed[] }) {
  const last = placed.findLast(({ span }) => span.total_cost_usd !== undefined)?.span;
  const total = last?.total_cost_usd;
  if (!total) return null;
  let line = "M0 100";
  for (const { span, left, right } of placed) {
    if (span.total_cost_usd === undefined) continue;
    line += `H${left.toFixed(2)}L${right.toFixed(2)} ${(100 - (span.total_cost_usd / total) * 100).toFixed(1)}`;
  }
  line += "H100";
  return (
    <>
      <span class="cost-label">
        Cost
        <span class="cost-scale">
          <span>{(last.cost_is_partial ? "≥" : last.cost_is_estimated ? "≈" : "") + dollars(total)}</span>
          <span>$0</span>
        </span>
      </span>
      <svg
        class="cost-line"
        viewBox="0 0 100 100"
        preserveAspectRatio="none"
        role="img"
        aria-label={`Cost over time, rising to ${qualified(total, last)}`}
      >
        <path class="rule" d="M0 0H100M0 100H100" />
        <path class="area" d={`${line}V100Z`} />
        <path class="edge" d={line} />
      </svg>
    </>
  );
}
