import { useEffect, useState } from "preact/hooks";
import { connected } from "./client";
import { follow } from "./stream";
import type { Removed, Summary } from "./generated";

/** Every run, kept up to date. */
export function useRuns(): Summary[] | undefined {
  const [runs, setRuns] = useState<Summary[]>();
  useEffect(() => {
    function onEvent(name: string, data: unknown) {
      const others = (all: Summary[] = []) => all.filter((run) => run.id !== (data as Summary | Removed).id);
      if (name === "runs") setRuns(data as Summary[]);
      else if (name === "summary") setRuns((all) => [data as Summary, ...others(all)]);
      else if (name === "removed") setRuns(others);
    }
    connected.set(true);
    return follow({ path: "stream", background: true, onEvent, onConnected: (open) => connected.set(open) });
  }, []);
  return runs;
}
