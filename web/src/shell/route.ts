import { offerToken } from "../api/client";
import { Store } from "../lib/store";

export type Tab = "rounds" | "changes" | "files" | "report";
export type Route = { page: "runs" | "new" | "night" } | { page: "run"; id: string; tab: Tab; round?: number };

export function runLink(id: string, ...rest: (string | number)[]): string {
  return ["#/runs", encodeURIComponent(id), ...rest].join("/");
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** The token of a link that has one. */
export function tokenIn(link: string): string | undefined {
  const given = /^(?:https?:\/\/[^#]*)?#token=(.*)$/.exec(link)?.[1];
  return given && decode(given);
}

function takeToken(): void {
  const given = tokenIn(location.hash);
  if (given === undefined) return;
  history.replaceState(null, "", `${location.pathname}#/`);
  void offerToken(given);
}

function read(): Route {
  takeToken();
  const [, page, id, tab, round] = location.hash.split("/");
  if (page !== "runs" || !id) return { page: page === "new" || page === "night" ? page : "runs" };
  return {
    page: "run",
    id: decode(id),
    tab: tab === "changes" || tab === "files" || tab === "report" ? tab : "rounds",
    round: round && /^\d+$/.test(round) ? Number(round) : undefined,
  };
}

export const route = new Store(read());
addEventListener("hashchange", () => route.set(read()));
