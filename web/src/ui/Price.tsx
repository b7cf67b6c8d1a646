import { dollars, qualified, type Doubts } from "../lib/format";

/** A cost in a row of figures. It reads "$?" when unknown, as "unknown" alone would not say what is meant. */
export function Price({ usd, doubts }: { usd: number | null | undefined; doubts: Doubts }) {
  if (usd == null) return <span title="Cost unknown">$?</span>;
  return (
    <span title={`Cost: ${qualified(usd, doubts)}`}>
      {doubts.cost_is_partial ? "at least " : doubts.cost_is_estimated && "est. "}
      {dollars(usd)}
    </span>
  );
}
