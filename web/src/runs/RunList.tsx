import { useState } from "preact/hooks";
import type { Group, Summary } from "../api/generated";
import { Store, useStore } from "../lib/store";
import { Icon } from "../ui/Icon";
import { Pending } from "../ui/Pending";
import { RunRow } from "./RunRow";

const pageSize = 30;

// In the order that they are listed.
const groupTitles: Record<Group, string> = {
  waiting: "Needs you",
  attention: "Needs attention",
  working: "At work",
  queued: "In the queue",
  finished: "Finished",
};

// The search outlasts the move from the full list to the sidebar.
const search = new Store("");

interface Props {
  runs: Summary[] | undefined;
  selected?: string;
  canCreate: boolean;
}

function matching(runs: Summary[], query: string): Summary[] {
  const words = query.toLowerCase().split(/\s+/);
  const started = (run: Summary) => Date.parse(run.created_at ?? "") || 0;
  return runs
    .filter((run) => {
      const text = [run.id, run.task, run.project, run.label].join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    })
    .sort((a, b) => started(b) - started(a) || a.id.localeCompare(b.id));
}

export function RunList({ runs, selected, canCreate }: Props) {
  const query = useStore(search);
  if (!runs) return <Pending />;
  if (runs.length === 0) return <NoRuns canCreate={canCreate} />;
  const found = matching(runs, query);
  const urgent = (some: Summary[]) => some.filter((run) => run.needs_attention).length;
  const hidden = urgent(runs) - urgent(found);
  return (
    <div class="run-list">
      <label class="search">
        <Icon name="search" />
        <input
          type="search"
          aria-label="Search runs"
          placeholder="Search runs"
          value={query}
          onInput={(event) => search.set(event.currentTarget.value)}
          onKeyDown={(event) => {
            if (event.key === "Enter" && !event.isComposing) document.querySelector<HTMLElement>(".run-row")?.click();
          }}
        />
      </label>
      {found.length === 0 && <p class="empty">No run matches “{query}”.</p>}
      {Object.entries(groupTitles).map(([group, title]) => {
        const members = found.filter((run) => run.group === group);
        return <RunGroup key={title} title={title} runs={group === "queued" ? members.reverse() : members} selected={selected} />;
      })}
      {found.length < runs.length && (
        <button type="button" class="more" onClick={() => search.set("")}>
          Show all runs{hidden > 0 && ` (${hidden} more needing attention)`}
        </button>
      )}
    </div>
  );
}

function RunGroup({ title, runs, selected }: { title: string; runs: Summary[]; selected?: string }) {
  const [shown, setShown] = useState(pageSize);
  if (runs.length === 0) return null;
  return (
    <div class="run-group">
      <h2 class="label">
        {title} <span class="tally">{runs.length}</span>
      </h2>
      <ul aria-label={title}>
        {runs.slice(0, shown).map((run) => (
          <li key={run.id}>
            <RunRow run={run} selected={run.id === selected} />
          </li>
        ))}
      </ul>
      {runs.length > shown && (
        <button type="button" class="more" onClick={() => setShown(shown * 2)}>
          Show more
        </button>
      )}
    </div>
  );
}

function NoRuns({ canCreate }: { canCreate: boolean }) {
  return (
    <div class="empty stack">
      <h2>No runs yet</h2>
      <p>
        Every run appears here, including those you start with <code>vigil run</code>.
      </p>
      {canCreate && (
        <a class="button primary" href="#/new">
          Start the first run
        </a>
      )}
    </div>
  );
}
