import { useEffect, useRef, useState } from "preact/hooks";
import { draftForm } from "../lib/drafts";
import { InputError } from "../lib/numbers";
import { Store } from "../lib/store";
import { connected, explain, Refusal, request } from "./client";

interface Sending {
  method?: "POST" | "DELETE";
  /** What makes two requests the same one. By default that is all of the body. */
  identity?: string;
}

export interface Writer<T> {
  /** Gives the server's answer, or undefined once error is set. A body that is a function may throw an InputError. */
  send: (path: string, body: object | (() => object), sending?: Sending) => Promise<T | undefined>;
  busy: boolean;
  error?: string;
}

/** A refusal whose place on the page has gone, or is about to. */
export const lastRefusal = new Store("");

/** The keys of the requests whose answers have not come. They outlast a reload. */
const unanswered = draftForm("unanswered");

/** Posts commands. Sending one again after its answer was lost reuses its key, so it takes effect once. */
export function useWrite<T>(): Writer<T> {
  const [state, setState] = useState<{ busy: boolean; error?: string; lost?: boolean }>({ busy: false });
  const mounted = useRef(true);
  useEffect(() => () => void (mounted.current = false), []);
  // Clear the "cannot be reached" error once the server is back.
  useEffect(() => connected.subscribe((back) => back && setState((was) => (was.lost ? { busy: was.busy } : was))), []);

  async function send(path: string, fields: object | (() => object), { method = "POST", identity }: Sending = {}) {
    let name = "";
    try {
      const body = JSON.stringify(typeof fields === "function" ? (fields as () => object)() : fields);
      name = `${path} ${identity ?? body}`;
      const key = unanswered.value(name) || crypto.getRandomValues(new Uint32Array(4)).join("-");
      unanswered.set({ [name]: key });
      setState({ busy: true });
      const headers = { "Content-Type": "application/json", "Idempotency-Key": key };
      const answer = (await (await request(path, { method, headers, body })).json()) as T;
      unanswered.set({ [name]: "" });
      setState({ busy: false });
      return answer;
    } catch (error) {
      const lost = !(error instanceof Refusal || error instanceof InputError);
      const message = error instanceof InputError ? error.message : explain(error);
      if (!lost) unanswered.set({ [name]: "" });
      // A conflict means that the run has moved on, so whatever sent this is about to leave the page.
      const outlasts = !mounted.current || (error instanceof Refusal && error.isConflict && path.endsWith("/answer"));
      if (outlasts) lastRefusal.set(message);
      setState({ busy: false, error: outlasts ? undefined : message, lost });
      return undefined;
    }
  }

  return { send, busy: state.busy, error: state.error };
}
