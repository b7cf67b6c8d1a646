import { Fragment } from "preact";
import type { Span } from "../../api/generated";
import { between, briefSpan, capitalize, moment } from "../../lib/format";
import { runLink } from "../../shell/route";
import { isWait, percent, type Placed, roundBands } from "./layout";

const lanes = ["manager", "executor", "checks", "auditor", "reporter", "provider", "you"] as const;
const alwaysShown: string[] = ["manager", "executor", "auditor"];

const narrowestBar = 0.35;
const narrowestLabelled = 10;
const closestLabels = 7;

function laneOf(span: Span): (typeof lanes)[number] | undefined {
  if (span.kind === "wait") return "provider";
  if (span.kind === "gate") return "you";
  return span.kind === "checks" ? "checks" : span.role;
}

function describe(span: Span): string {
  const took = span.end && span.kind !== "mark" ? between(span.start, span.end) : "";
  return [`Round ${span.round}`, moment(span.start), took, span.outcome === "failed" && "failed", span.text]
    .filter(Boolean)
    .join(" · ");
}

/** The chart is hidden from screen readers, as the list of rounds says the same in words. */
export function Lanes({ id, placed }: { id: string; placed: Placed[] }) {
  const open = (round: number) => () => (location.hash = runLink(id, "rounds", round));
  let labelled = -closestLabels;
  const ticks = roundBands(placed).filter(({ n, left }) => {
    if (n === 0 || left - labelled < closestLabels || left > 97) return false;
    labelled = left;
    return true;
  });
  const rules = ticks.map(({ n, left }) => <line key={n} x1={percent(left)} x2={percent(left)} y2="100%" />);
  return (
    <>
      <span>Round</span>
      <svg class="lane" aria-hidden="true">
        {rules}
        {ticks.map(({ n, left }) => (
          <text key={n} x={percent(left)} dx="5" y="12">
            {n}
          </text>
        ))}
        {placed.map(
          ({ span, left }) =>
            span.kind === "mark" && (
              <circle key={span.id} cx={percent(left)} cy="100%" r="2.5" data-outcome={span.outcome} onClick={open(span.round)}>
                <title>{describe(span)}</title>
              </circle>
            ),
        )}
      </svg>
      {lanes.map((lane) => {
        const bars = placed.filter(({ span }) => span.kind !== "mark" && laneOf(span) === lane);
        if (bars.length === 0 && !alwaysShown.includes(lane)) return null;
        return (
          <Fragment key={lane}>
            <span>{capitalize(lane)}</span>
            <svg class="lane" data-lane={lane} aria-hidden="true">
              {rules}
              {bars.map(({ span, left, right }) => (
                <rect
                  key={span.id}
                  x={percent(left)}
                  width={percent(Math.max(right - left, narrowestBar))}
                  y="3"
                  height="12"
                  rx="2"
                  data-outcome={span.outcome}
                  onClick={open(span.round)}
                >
                  <title>{describe(span)}</title>
                </rect>
              ))}
              {bars.map(
                ({ span, left, right, ms }) =>
                  isWait(span) &&
                  right - left > narrowestLabelled && (
                    <text key={`${span.id} length`} class="wait-length" x={percent(left)} dx="4" y="12.5">
                      {briefSpan(ms)}
                    </text>
                  ),
              )}
            </svg>
          </Fragment>
        );
      })}
    </>
  );
}
