import { useEffect, useRef } from "preact/hooks";
import type { Run, Step } from "../api/generated";
import { capitalize } from "../lib/format";
import { runLink, type Tab } from "../shell/route";
import { RunChanges } from "./files/Changes";
import { WorkspaceFiles } from "./files/WorkspaceFiles";
import { ReportView } from "./report/ReportView";
import { Rounds } from "./rounds/Rounds";

const tabs: Tab[] = ["rounds", "report", "changes", "files"];

export function Views({ run, steps, tab, round }: { run: Run; steps: Step[]; tab: Tab; round?: number }) {
  const box = useRef<HTMLDivElement>(null);
  // Rounds is the view of a link that names none, which opens at the top.
  useEffect(() => {
    const top = box.current?.getBoundingClientRect().top ?? 0;
    if (tab !== "rounds" && (top < 0 || top > innerHeight / 2)) box.current?.scrollIntoView();
  }, [tab]);
  return (
    <div ref={box} class="views card flush" data-tab={tab}>
      <nav class="tabs" aria-label="Views of this run">
        {tabs.map((name) => (
          <a key={name} href={runLink(run.id, name)} aria-current={name === tab ? "page" : undefined}>
            {capitalize(name)}
          </a>
        ))}
      </nav>
      {tab === "rounds" && <Rounds run={run} steps={steps} linked={round} />}
      {tab === "report" && (
        <div class="padded">
          <ReportView run={run} />
        </div>
      )}
      {tab === "changes" && <RunChanges run={run} />}
      {tab === "files" && <WorkspaceFiles run={run} />}
    </div>
  );
}
