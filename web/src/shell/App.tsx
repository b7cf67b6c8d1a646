import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { connected, get, token } from "../api/client";
import type { Server } from "../api/generated";
import { useResource } from "../api/useResource";
import { useRuns } from "../api/useRuns";
import { lastRefusal } from "../api/useWrite";
import { NewRun } from "../create/NewRun";
import { capitalize } from "../lib/format";
import { useStore } from "../lib/store";
import { setServerTime } from "../lib/useNow";
import { RunPage } from "../run/RunPage";
import { Combine } from "../runs/Combine";
import { DaySpend } from "../runs/DaySpend";
import { NightPage } from "../runs/NightPage";
import { RunList } from "../runs/RunList";
import { Icon } from "../ui/Icon";
import { Pending } from "../ui/Pending";
import { Problem } from "../ui/Problem";
import { useAttention } from "./attention";
import { route, runLink } from "./route";
import { SignIn } from "./SignIn";
import { TopBar } from "./TopBar";

/** How far down the full list was when it was left. */
let listPlace = 0;
history.scrollRestoration = "manual";
addEventListener("scroll", () => {
  if (["", "#", "#/"].includes(location.hash) && document.querySelector("main .run-list")) listPlace = scrollY;
});

export function App() {
  const current = useStore(token);
  return current ? <Connect key={current} /> : <SignIn />;
}

async function getServer(path: string, signal: AbortSignal): Promise<Server> {
  const server = await get<Server>(path, signal);
  setServerTime(server.now);
  return server;
}

function Connect() {
  const { data, error } = useResource("server", 0, getServer);
  if (data) return <Dashboard server={data} />;
  return (
    <main class="centered">
      <Pending error={error} />
    </main>
  );
}

function Dashboard({ server }: { server: Server }) {
  const at = useStore(route);
  const runs = useRuns();
  const online = useStore(connected);
  // The server of one run is not restarted, as `vigil serve` may be.
  const gone = !online && server.only_run !== undefined;
  const selected = at.page === "run" ? at.id : undefined;
  const main = useRef<HTMLElement>(null);
  useAttention(runs, selected);

  useEffect(() => {
    if (server.only_run && at.page !== "run") location.replace(runLink(server.only_run));
  }, [server.only_run, at.page]);

  useLayoutEffect(() => {
    scrollTo(0, at.page === "runs" ? listPlace : 0);
    (main.current?.querySelector<HTMLElement>("[name=task]") ?? main.current)?.focus({ preventScroll: true });
  }, [at.page, selected]);

  const list = <RunList runs={runs} selected={selected} canCreate={server.can_create} />;
  return (
    <>
      <TopBar server={server} />
      <div class="offline" role="status">
        {gone && (
          <p>
            <span>
              This dashboard has closed with its <code>vigil run</code>. To see the run again, use <code>vigil serve</code>.
            </span>
          </p>
        )}
        {!online && !gone && (
          <p>
            <Icon name="working" /> Reconnecting to the server. Runs go on without it.
          </p>
        )}
      </div>
      <LateRefusal />
      <div class="layout">
        {selected && !server.only_run && (
          <nav class="sidebar" aria-label="Runs">
            {list}
          </nav>
        )}
        <main ref={main} tabIndex={-1}>
          {at.page === "run" && (
            <RunPage
              key={at.id}
              id={at.id}
              tab={at.tab}
              round={at.round}
              readOnly={gone}
              canCreate={server.can_create}
              runs={runs}
            />
          )}
          {at.page === "new" && <NewRun runs={runs} hasStore={server.store !== undefined} />}
          {at.page === "night" && <NightPage runs={runs} />}
          {at.page === "runs" && (
            <div class="page stack">
              <div class="page-title">
                <h1>Runs</h1>
                {!!runs?.length && <a href="#/night">Report on last night</a>}
              </div>
              {!!runs?.length && (
                <div class="actions">
                  <DaySpend runs={runs} />
                  {server.can_create && <Combine runs={runs} />}
                </div>
              )}
              {list}
            </div>
          )}
        </main>
      </div>
    </>
  );
}

function LateRefusal() {
  const message = useStore(lastRefusal);
  if (!message) return null;
  return (
    <div class="late-refusal">
      <Problem message={capitalize(message)} />
      <button type="button" class="button" onClick={() => lastRefusal.set("")}>
        Dismiss
      </button>
    </div>
  );
}
