import { useEffect, useState } from "preact/hooks";
import { runPath } from "./client";
import { follow } from "./stream";
import type { ErrorBody, Run, Step } from "./generated";
import { useResource } from "./useResource";

/** A run, and the steps so far of its episode under way. */
export interface LiveRun {
  run?: Run;
  steps: Step[];
  error?: string;
}

export function useRun(id: string): LiveRun {
  const opened = useResource<Run>(runPath(id));
  const [latest, setLatest] = useState<Run>();
  const [steps, setSteps] = useState<Step[]>([]);
  const [error, setError] = useState<string>();
  const from = opened.data?.seq;

  useEffect(() => {
    if (from === undefined) return;
    function onEvent(name: string, data: unknown) {
      if (name === "run") {
        setLatest(data as Run);
        setError(undefined);
      } else if (name === "step") {
        const step = data as Step;
        setSteps((earlier) => (earlier[0]?.episode === step.episode ? [...earlier, step] : [step]));
      } else if (name === "problem") {
        setError((data as ErrorBody).error.message);
      }
    }
    return follow({ path: `${runPath(id)}/stream`, lastId: String(from), onEvent, onRefused: setError });
  }, [id, from]);

  const run = latest ?? opened.data;
  return { run, steps: steps[0]?.episode === run?.episode?.n ? steps : [], error: error ?? opened.error };
}
