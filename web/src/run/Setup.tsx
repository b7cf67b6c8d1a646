import type { Run } from "../api/generated";
import { capitalize, moment, choiceLabel, compactNumber, span } from "../lib/format";
import { roles } from "../lib/roles";
import { Fold } from "../ui/Fold";

export function Setup({ run }: { run: Run }) {
  const { tokens, duration_seconds: seconds, until } = run.budget;
  const facts = [
    ["Workspace", run.workspace],
    ...roles.map((role) => [capitalize(role), choiceLabel(run.roles[role])]),
    ["Access", run.mode],
    ["Token limit", tokens ? compactNumber(tokens) : ""],
    ["Time limit", seconds ? span(seconds * 1000) : ""],
    ["Stops at", until ? moment(until) : ""],
  ].filter(([, value]) => value);
  return (
    <Fold class="minor" summary="Workspace, agents and limits">
      <dl class="facts">
        {facts.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </Fold>
  );
}
