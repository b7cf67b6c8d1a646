import { runPath } from "../api/client";
import type { Run } from "../api/generated";
import { capitalize } from "../lib/format";
import { Card } from "../ui/Card";
import { Fold } from "../ui/Fold";
import { FileView } from "./files/FileView";

export function Services({ run }: { run: Run }) {
  if (!run.services) return null;
  return (
    <Card title="Services">
      {run.services.map(({ name, command, ready, problem }) => (
        <Fold
          key={name}
          summary={
            <>
              <span class="mono grow clipped">{name}</span>
              {problem && (
                <span class="toned" data-tone="warning">
                  Down
                </span>
              )}
            </>
          }
        >
          <div class="stack">
            <p>
              <code>{command}</code>, ready when <code>{ready}</code> passes. {problem && `${capitalize(problem)}.`}
            </p>
            <FileView name={`${name}.log`} url={`${runPath(run.id)}/services/${name}`} version={run.seq} />
          </div>
        </Fold>
      ))}
    </Card>
  );
}
