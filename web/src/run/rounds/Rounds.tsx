import { useEffect, useRef, useState } from "preact/hooks";
import { runPath } from "../../api/client";
import type { RoundHead, Run, Step } from "../../api/generated";
import { useResource } from "../../api/useResource";
import { between, count } from "../../lib/format";
import { Fold } from "../../ui/Fold";
import { Icon } from "../../ui/Icon";
import { Line } from "../../ui/Line";
import { outcomeLook, type Look } from "../../ui/looks";
import { Pending } from "../../ui/Pending";
import { Price } from "../../ui/Price";
import { Problem } from "../../ui/Problem";
import { RoundDetail } from "./RoundDetail";

const pageSize = 20;

interface Props {
  run: Run;
  steps: Step[];
  /** The round that the address names. */
  linked?: number;
}

/** One page of rounds, newest first, so a long run costs no more than a short one. */
export function Rounds({ run, steps, linked }: Props) {
  // The newest round on the page; with none, the page follows the run.
  const [top, setTop] = useState<number>();
  const pageOf = (n: number | undefined) => (n === undefined || n > run.round - pageSize ? undefined : n + 2);
  const [seenLink, setSeenLink] = useState<number>();
  if (linked !== seenLink) {
    setSeenLink(linked);
    setTop(pageOf(linked));
  }
  const before = top === undefined ? "" : `&before=${top + 1}`;
  // A new round pushes none off the page.
  const [began] = useState(run.round);
  const limit = pageSize + (before ? 0 : Math.min(run.round - began, 10 * pageSize));
  const { data, error } = useResource<RoundHead[]>(`${runPath(run.id)}/rounds?limit=${limit}${before}`, before || run.seq);
  if (!data)
    return (
      <div class="padded">
        <Pending error={error} />
      </div>
    );

  const missing = linked !== undefined && linked > run.round;
  const oldest = data.at(-1)?.n ?? 0;
  return (
    <>
      {missing && (
        <div class="padded">
          <Problem message={`Run ${run.id} has no round ${linked}.`} />
        </div>
      )}
      {top !== undefined && (
        <button type="button" class="more" onClick={() => setTop(top + pageSize < run.round ? top + pageSize : undefined)}>
          Newer rounds
        </button>
      )}
      {data.length === 0 && <p class="empty">The first round has not begun.</p>}
      <ol class="rows" aria-label="Rounds">
        {data.map((head) => (
          <RoundRow key={head.n} head={head} run={run} steps={steps} linked={missing ? undefined : linked} />
        ))}
      </ol>
      {oldest > 0 && (
        <button type="button" class="more" onClick={() => setTop(oldest - 1)}>
          Older rounds
        </button>
      )}
    </>
  );
}

function roundLook({ outcome, failed_checks: failed }: RoundHead, { status }: Run): Look {
  return outcome === "ok" && failed
    ? { name: "warning", tone: "warning", label: "A check failed" }
    : outcomeLook(outcome, status);
}

function RoundRow({ head, run, steps, linked }: Props & { head: RoundHead }) {
  const row = useRef<HTMLLIElement>(null);
  const isLinked = head.n === linked;
  useEffect(() => {
    if (isLinked) row.current?.scrollIntoView({ block: "start" });
  }, [isLinked]);
  const summary = (
    <>
      {head.n === 0 && head.end ? <Icon name="open" tone="faint" /> : <Icon {...roundLook(head, run)} />}
      <span class="round-number">{head.n === 0 ? "Baseline" : `Round ${head.n}`}</span>
      <span class="round-title clipped grow">{head.n === 0 ? "The checks before any work" : <Line text={head.title} />}</span>
      <span class="figures">
        {head.failed_checks && head.n > 0 && (
          <span class="toned" data-tone="warning">
            {count(head.failed_checks, "check")} failed
          </span>
        )}
        {head.restarts && (
          <span class="toned" data-tone="warning">
            worker replaced
          </span>
        )}
        {head.end && <span>{between(head.start, head.end)}</span>}
        {head.end && head.n > 0 && <Price usd={head.cost_usd} doubts={head} />}
      </span>
    </>
  );
  return (
    <li ref={row}>
      <Fold key={isLinked} class="round" summary={summary} open={head.n === (linked ?? run.round)}>
        <RoundDetail n={head.n} run={run} steps={steps} />
      </Fold>
    </li>
  );
}
