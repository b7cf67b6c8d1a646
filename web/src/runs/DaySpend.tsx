import type { Spending, Summary } from "../api/generated";
import { useResource } from "../api/useResource";
import { dollars, qualified } from "../lib/format";
import { useNow } from "../lib/useNow";

/** What all runs have been metered in the last 24 hours, against the cap on that. */
export function DaySpend({ runs }: { runs: Summary[] }) {
  const minute = Math.floor(useNow(60_000) / 60_000);
  const { data } = useResource<Spending>("spending", `${minute} ${runs.reduce((sum, run) => sum + (run.cost_usd ?? 0), 0)}`);
  const reached = data?.cap_usd !== undefined && data.spent_usd >= data.cap_usd;
  return (
    <p class="day-spend toned" data-tone={reached ? "warning" : "faint"} role="group" aria-label="The day's spend">
      {data && (
        <>
          {data.cap_usd && <meter value={data.spent_usd} max={data.cap_usd} aria-hidden="true" />}
          Metered in the last 24 hours: {qualified(data.spent_usd, data)}
          {data.cap_usd ? ` of ${dollars(data.cap_usd)}` : ", with no cap"}
        </>
      )}
    </p>
  );
}
