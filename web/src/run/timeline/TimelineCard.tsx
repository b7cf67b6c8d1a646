import { useMemo } from "preact/hooks";
import { get, runPath } from "../../api/client";
import type { Run, Timeline } from "../../api/generated";
import { useResource } from "../../api/useResource";
import { moment } from "../../lib/format";
import { useNow } from "../../lib/useNow";
import { Card } from "../../ui/Card";
import { Pending } from "../../ui/Pending";
import { CostLine } from "./CostLine";
import { Lanes } from "./Lanes";
import { place } from "./layout";

const redrawMs = 2000;

async function getChanges(path: string, signal: AbortSignal, previous?: Timeline): Promise<Timeline> {
  if (!previous) return get(path, signal);
  const { seq, spans } = await get<Timeline>(`${path}?after=${previous.seq}`, signal);
  return { seq, spans: [...new Map([...previous.spans, ...spans].map((span) => [span.id, span])).values()] };
}

export function TimelineCard({ run }: { run: Run }) {
  const { data, error } = useResource(`${runPath(run.id)}/timeline`, run.seq, getChanges);
  const clock = useNow(redrawMs);
  const alive = run.group === "working" || run.group === "waiting";
  const now = alive ? Math.ceil(clock / redrawMs) * redrawMs : Date.parse(run.ended_at ?? run.updated_at);
  const chart = useMemo(() => {
    if (!data) return undefined;
    const placed = place(data.spans, now);
    return (
      <div class="timeline">
        <Lanes id={run.id} placed={placed} />
        <CostLine placed={placed} />
      </div>
    );
  }, [data, now, run.id]);
  return (
    <Card title="Timeline" aside={`${moment(run.created_at)} – ${alive ? "now" : moment(now)}`}>
      {chart ?? <Pending error={error} />}
    </Card>
  );
}
