import { dollars } from "../lib/format";

/** A cost in a row of figures. It reads "$?" when unknown, as "unknown" alone would not say what is meant. */
export function Price({ usd }: { usd: number | null | undefined }) {
  return usd == null ? <span title="Cost unknown">$?</span> : <span title="Cost">{dollars(usd)}</span>;
}
