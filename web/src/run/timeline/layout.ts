import type { Span } from "../../api/generated";

/** A span with its place, in percent of the chart's width. */
export interface Placed {
  span: Span;
  left: number;
  right: number;
  /** How long it really took. */
  ms: number;
}

// A rest is drawn no longer than this share of the working time, or a night's wait would hide the work.
const longestRest = 0.2;

export const isWait = (span: Span) => span.kind === "wait" || span.kind === "gate";

/** Places spans, oldest first. One that is still open lasts until now. */
export function place(spans: Span[], now: number): Placed[] {
  const timed = spans.map((span) => {
    const start = Date.parse(span.start);
    return { span, start, end: span.kind === "mark" ? start : Math.max(start, span.end ? Date.parse(span.end) : now) };
  });
  const edges = timed.flatMap(({ span, start, end }) => [
    { span, at: start, change: 1 },
    { span, at: end, change: -1 },
  ]);
  edges.sort((a, b) => a.at - b.at);

  // Between two edges the run is either at work or at rest. A tool gate is a rest inside an episode.
  const open = { waits: 0, work: 0 };
  const stretches = edges.map(({ span, at, change }, i) => {
    const stretch = { until: at, ms: at - (edges[i - 1]?.at ?? at), working: open.work > 0 && open.waits === 0 };
    open[isWait(span) ? "waits" : "work"] += change;
    return stretch;
  });
  const worked = stretches.reduce((sum, { ms, working }) => sum + (working ? ms : 0), 1);
  const offsets = new Map<number, number>();
  let width = 0;
  for (const { until, ms, working } of stretches) {
    width += working ? ms : Math.min(ms, worked * longestRest);
    offsets.set(until, width);
  }
  const x = (at: number) => ((offsets.get(at) ?? 0) / (width || 1)) * 100;
  return timed.map(({ span, start, end }) => ({ span, left: x(start), right: x(end), ms: end - start }));
}

export interface RoundBand {
  n: number;
  left: number;
  right: number;
}

export function roundBands(placed: Placed[]): RoundBand[] {
  const bands: RoundBand[] = [];
  for (const { span, left } of placed) {
    const last = bands.at(-1);
    if (last?.n === span.round) continue;
    if (last) last.right = left;
    bands.push({ n: span.round, left, right: 100 });
  }
  return bands;
}

export function percent(value: number): string {
  return `${value.toFixed(2)}%`;
}
