import { useEffect, useRef, useState } from "preact/hooks";
import { connected, explain, Refusal, request } from "./client";

export interface Writer<T> {
  /** Gives the server's answer, or undefined once error is set. */
  send: (path: string, body: object) => Promise<T | undefined>;
  busy: boolean;
  error?: string;
}

/** Posts commands. Sending one again after its answer was lost reuses its key, so it takes effect once. */
export function useWrite<T>(): Writer<T> {
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });
  const unanswered = useRef<{ content: string; key: string }>(undefined);

  // Clear the "cannot be reached" error once the server is back.
  useEffect(() => connected.subscribe((back) => back && unanswered.current && setState(({ busy }) => ({ busy }))), []);

  async function send(path: string, fields: object) {
    const body = JSON.stringify(fields);
    if (unanswered.current?.content !== path + body) {
      unanswered.current = { content: path + body, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
    }
    setState({ busy: true });
    try {
      const headers = { "Content-Type": "application/json", "Idempotency-Key": unanswered.current.key };
      const answer = (await (await request(path, { method: "POST", headers, body })).json()) as T;
      unanswered.current = undefined;
      setState({ busy: false });
      return answer;
    } catch (error) {
      if (error instanceof Refusal) unanswered.current = undefined;
      setState({ busy: false, error: explain(error) });
      return undefined;
    }
  }

  return { send, ...state };
}
