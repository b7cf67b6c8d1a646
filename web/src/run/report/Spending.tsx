import type { Report, ReportCost } from "../../api/generated";
import { capitalize, cost, count, choiceLabel, compactNumber, qualified, span } from "../../lib/format";
import { Part } from "./Part";

export function spent({ usd, estimated, unpriced_episodes: unpriced }: ReportCost): string {
  if (usd === null) return unpriced ? cost(usd) : "nothing";
  return qualified(usd, { cost_is_partial: Boolean(unpriced), cost_is_estimated: estimated });
}

export function Spending({ report }: { report: Report }) {
  const { time, roles } = report;
  const waits = [
    { seconds: time.provider_seconds, where: "waiting for providers" },
    { seconds: time.gate_seconds, where: "waiting at gates" },
    { seconds: time.queued_seconds, where: "in the queue" },
  ]
    .filter(({ seconds }) => seconds > 0)
    .map(({ seconds, where }) => `${span(seconds * 1000)} ${where}`);
  return (
    <Part title="Time and cost">
      <p>
        {span(time.working_seconds * 1000)} working in {count(report.rounds, "round")}, {waits.join(", ") || "no waiting"}. Cost:{" "}
        {spent(report.cost)}
        {report.cost.tokens > 0 && `, ${compactNumber(report.cost.tokens)} tokens`}.
      </p>
      <dl class="facts">
        {roles.map((role) => (
          <div key={role.role}>
            <dt>{capitalize(role.role)}</dt>
            <dd>
              {role.cost.usd === null ? `Cost ${spent(role.cost)}` : spent(role.cost)},{" "}
              <span class="muted">
                {span(role.seconds * 1000)} in {count(role.episodes, "episode")}, on{" "}
                {role.played_by.map(choiceLabel).join(" and ")}
              </span>
            </dd>
          </div>
        ))}
      </dl>
    </Part>
  );
}
