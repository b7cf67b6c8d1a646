import { useEffect, useRef } from "preact/hooks";
import type { Summary } from "../api/generated";
import logo from "../icon.svg";
import { storedString } from "../lib/store";
import { runLink } from "./route";

export const notifying = storedString("vigil.notify");
export const canNotify = isSecureContext && "Notification" in window;

/** Reports whether the browser allowed it. */
export async function toggleNotifying(): Promise<boolean> {
  const allowed = notifying.value !== "" || (await Notification.requestPermission()) === "granted";
  notifying.set(allowed && !notifying.value ? "on" : "");
  return allowed;
}

const gateKey = (run: Summary) => `${run.id}/${run.gate?.id ?? ""}`;

function notify(run: Summary): void {
  if (!canNotify || !notifying.value || !run.gate) return;
  try {
    const notice = new Notification(run.gate.title, { body: run.task, tag: gateKey(run), icon: logo });
    notice.onclick = () => {
      focus();
      location.hash = runLink(run.id);
    };
  } catch {
    // Some phones allow notifications only from a service worker.
    notifying.set("");
  }
}

/** Counts the runs that need attention in the tab's title, and announces each new gate. */
export function useAttention(runs: Summary[] | undefined, selected: string | undefined): void {
  const seen = useRef<Set<string>>(undefined);
  useEffect(() => {
    const count = runs?.filter((run) => run.needs_attention).length;
    const waiting = runs?.filter((run) => run.gate) ?? [];
    document.title = `${count ? `(${count}) ` : ""}${selected ? `${selected} · ` : ""}vigil`;
    for (const run of waiting) {
      if (seen.current && !seen.current.has(gateKey(run))) notify(run);
    }
    if (runs) seen.current = new Set(waiting.map(gateKey));
  }, [runs, selected]);

  useEffect(() => () => void (document.title = "vigil"), []);
}
