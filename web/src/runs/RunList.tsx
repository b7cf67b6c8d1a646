import { get, pause } from "../api/client";
import type { Group, Summary } from "../api/generated";
import { useResource } from "../api/useResource";
import { baseName } from "../lib/format";
import { Store, useStore } from "../lib/store";
import { Icon } from "../ui/Icon";
import { Pending } from "../ui/Pending";
import { Select } from "../ui/Select";
import { RunRow } from "./RunRow";

const pageSize = 30;

// In the order that they are listed.
const groupTitles: Record<Group, string> = {
  waiting: "Needs you",
  attention: "Needs attention",
  working: "At work",
  queued: "In the queue",
  finished: "Finished",
  archived: "Archived",
};

// These outlast the move from the full list to the sidebar, and back.
const search = new Store("");
const filters = new Store({ group: "", project: "" });
const lengths = new Store<Partial<Record<string, number>>>({});

interface Props {
  runs: Summary[] | undefined;
  selected?: string;
  canCreate: boolean;
}

/** The server has the whole of each task, where a row has only its start. */
async function getMatches(path: string, signal: AbortSignal): Promise<{ path: string; ids: Set<string> }> {
  if (path.endsWith("=")) return { path, ids: new Set() };
  await pause(100); // The word may still be being typed.
  return { path, ids: new Set((await get<Summary[]>(path, signal)).map(({ id }) => id)) };
}

function useMatching(runs: Summary[] = []): { found: Summary[]; searching: boolean } {
  const query = useStore(search).trim();
  const { group, project } = useStore(filters);
  const path = `runs?q=${encodeURIComponent(query)}`;
  const { data, error } = useResource(path, runs.length, getMatches);
  const deep = data?.path === path ? data.ids : undefined;
  const words = query.toLowerCase().split(/\s+/);
  const started = (run: Summary) => Date.parse(run.created_at ?? "") || 0;
  const found = runs.filter((run) => {
    const text = [run.id, run.task, run.project, run.branch, run.label].join(" ").toLowerCase();
    const inGroup = group ? run.group === group : run.group !== "archived" || query !== "";
    return inGroup && (!project || run.project === project) && (words.every((word) => text.includes(word)) || deep?.has(run.id));
  });
  return { found: found.sort((a, b) => started(b) - started(a) || a.id.localeCompare(b.id)), searching: !deep && !error };
}

function Filters({ runs }: { runs: Summary[] }) {
  const chosen = useStore(filters);
  const choose = (name: keyof typeof chosen) => ({
    name,
    value: chosen[name],
    onInput: (event: { currentTarget: { value: string } }) => filters.set({ ...chosen, [name]: event.currentTarget.value }),
  });
  const projects = [...new Set(runs.flatMap(({ project }) => project ?? []))].sort();
  const isTwin = (path: string) => projects.some((other) => other !== path && baseName(other) === baseName(path));
  return (
    <div class="filters">
      <Select
        {...choose("group")}
        aria-label="State"
        unset="Any state"
        options={Object.entries(groupTitles).map(([value, label]) => ({ value, label }))}
      />
      <Select
        {...choose("project")}
        aria-label="Project"
        unset="Any project"
        options={projects.map((value) => ({ value, label: isTwin(value) ? value : baseName(value) }))}
      />
    </div>
  );
}

function showAll(): void {
  search.set("");
  filters.set({ group: "", project: "" });
}

export function RunList({ runs, selected, canCreate }: Props) {
  const query = useStore(search);
  const { found, searching } = useMatching(runs);
  if (!runs) return <Pending />;
  if (runs.length === 0) return <NoRuns canCreate={canCreate} />;
  const filtered = query !== "" || Object.values(filters.value).some(Boolean);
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
      <Filters runs={runs} />
      {found.length === 0 && !searching && (
        <p class="empty">{query ? `No run matches “${query}”.` : filtered ? "No run matches." : "Every run is archived."}</p>
      )}
      {Object.entries(groupTitles).map(([group, title]) => {
        const members = found.filter((run) => run.group === group);
        return <RunGroup key={title} title={title} runs={group === "queued" ? members.reverse() : members} selected={selected} />;
      })}
      {filtered && found.length < runs.length && (
        <button type="button" class="more" onClick={showAll}>
          Show all runs{hidden > 0 && ` (${hidden} more needing attention)`}
        </button>
      )}
    </div>
  );
}

function RunGroup({ title, runs, selected }: { title: string; runs: Summary[]; selected?: string }) {
  const shown = useStore(lengths)[title] ?? pageSize;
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
        <button type="button" class="more" onClick={() => lengths.set({ ...lengths.value, [title]: shown * 2 })}>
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
