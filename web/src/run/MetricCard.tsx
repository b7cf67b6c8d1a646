import type { Metric, Run, Trial } from "../api/generated";
import { capitalize, count } from "../lib/format";
import { Card } from "../ui/Card";
import { Fold } from "../ui/Fold";
import { Icon } from "../ui/Icon";
import { percent } from "./timeline/layout";

/** Gives a way to write values with as few digits as tell them all apart, and no whole number rounded. */
function figures({ baseline, target, unit }: Metric, trials: Trial[]): (value: number) => string {
  const values = new Set([baseline ?? [], target ?? [], trials.flatMap(({ measurement }) => measurement?.value ?? [])].flat());
  let digits = Math.min(15, Math.max(4, ...[...values].map((value) => Math.abs(value).toFixed(0).length)));
  const rounded = (value: number) => Number(value.toPrecision(digits));
  while (digits < 15 && new Set([...values].map(rounded)).size < values.size) digits++;
  return (value) => [rounded(value), unit].join(" ").trim();
}

/** The number that a run improves, with every trial. */
export function MetricCard({ run: { metric, trials = [] } }: { run: Run }) {
  if (!metric) return null;
  const figure = figures(metric, trials);
  return (
    <Card title="The number" aside={metric.maximize ? "Higher is better" : "Lower is better"}>
      <p>{capitalize(metric.summary)}.</p>
      {metric.baseline !== null && trials.length > 0 && (
        <>
          <Chart metric={metric} baseline={metric.baseline} trials={trials} />
          <Fold class="minor" summary={`${count(trials.length, "trial")}: ${trials.filter(({ kept }) => kept).length} kept`}>
            <ul class="checklist tight">
              {trials.map(({ round, idea, kept, why, measurement }) => (
                <li key={round}>
                  <Icon name={kept ? "met" : "unmet"} tone={kept ? "good" : "faint"} label={kept ? "Kept" : "Lost"} />
                  <p>
                    {idea}{" "}
                    <span class="muted">
                      {[`round ${round}`, measurement && figure(measurement.value), why].filter(Boolean).join(", ")}
                    </span>
                  </p>
                </li>
              ))}
            </ul>
          </Fold>
        </>
      )}
    </Card>
  );
}

function Chart({ metric, baseline, trials }: { metric: Metric; baseline: number; trials: Trial[] }) {
  const [{ target }, figure] = [metric, figures(metric, trials)];
  const values = [baseline, target ?? baseline, ...trials.flatMap(({ measurement }) => measurement?.value ?? [])];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const x = (i: number) => percent(2 + (96 * i) / trials.length);
  const y = (value: number) => percent(high === low ? 50 : 8 + (84 * (high - value)) / (high - low));
  // The best so far, after each trial.
  const best = [baseline];
  for (const { kept, measurement } of trials) best.push(kept && measurement ? measurement.value : (best.at(-1) ?? baseline));
  const kept = trials.filter((trial) => trial.kept).length;
  return (
    <div class="chart">
      <span class="chart-scale" aria-hidden="true">
        <span>{figure(high)}</span>
        <span>{figure(low)}</span>
      </span>
      <svg role="img" aria-label={`Trials from a baseline of ${figure(baseline)}: ${kept} kept, ${trials.length - kept} lost`}>
        {target !== undefined && <line class="target" x2="100%" y1={y(target)} y2={y(target)} />}
        {best.slice(1).map((value, i) => (
          <g key={i} class="best">
            <line x1={x(i)} x2={x(i + 1)} y1={y(best[i] ?? value)} y2={y(best[i] ?? value)} />
            <line x1={x(i + 1)} x2={x(i + 1)} y1={y(best[i] ?? value)} y2={y(value)} />
          </g>
        ))}
        <circle cx={x(0)} cy={y(baseline)} r="4" data-trial="baseline" />
        {trials.map(({ round, idea, kept, measurement }, i) => (
          <circle
            key={round}
            cx={x(i + 1)}
            cy={y(measurement?.value ?? best[i] ?? baseline)}
            r="4"
            data-trial={kept ? "kept" : measurement ? "lost" : "unmeasured"}
          >
            <title>{`Round ${round}: ${idea}`}</title>
          </circle>
        ))}
      </svg>
      <small>
        Filled: kept. Hollow: lost. Dotted: lost with no number.{target !== undefined && " The dashed line is the target."}
      </small>
    </div>
  );
}
