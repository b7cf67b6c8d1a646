import type { Summary } from "../api/generated";
import { moment } from "../lib/format";
import { serverNow } from "../lib/useNow";

/** What a queued run waits for, in this device's time zone. */
export function waitsFor({ queue, waits_for: wait = {} }: Summary): string {
  if (wait.stranded) return `it waits for run ${wait.proof}, which is ${wait.stranded}, and so will not start by itself`;
  const later = queue?.at && Date.parse(queue.at) > serverNow() ? queue.at : undefined;
  const reasons = [later && `until ${moment(later)}`, wait.proof && `for run ${wait.proof} to be proven`].filter(Boolean);
  if (reasons.length > 0) return `it waits ${reasons.join(", and ")}`;
  return wait.workspace ? `it waits for run ${wait.workspace} to leave the workspace` : "it waits for a free slot";
}
