import { Store, storedString } from "../lib/store";
import type { ErrorBody } from "./generated";

export const token = storedString("vigil.token");

/** Whether the server turned down the last token. */
export const tokenRefused = new Store(false);

/** Whether the stream of runs is open, or still being opened for the first time. */
export const connected = new Store(true);

/** The server's own refusal. Any other error may pass if the request is repeated. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly isConflict = false,
  ) {
    super(message);
  }
}

export function explain(error: unknown): string {
  return error instanceof Refusal ? error.message : "The server cannot be reached. Check that vigil serve is running.";
}

export function runPath(id: string): string {
  return `runs/${encodeURIComponent(id)}`;
}

function refuseToken(sent: string): Refusal {
  if (token.value === sent) {
    tokenRefused.set(true);
    token.set("");
  }
  return new Refusal("The token was refused.");
}

/** Takes a token from a link. It replaces a stored token only if the server accepts it. */
export async function offerToken(offered: string): Promise<void> {
  if (token.value && token.value !== offered && !(await accepts(offered))) return;
  tokenRefused.set(false);
  token.set(offered);
}

async function accepts(offered: string): Promise<boolean> {
  while (sendable(offered)) {
    const response = await fetchWith(offered, "server").catch(() => undefined);
    if (response && response.status < 500) return response.ok;
    await pause(1000);
  }
  return false;
}

// Fetch would report a token that no header can carry as a network failure.
const sendable = (text: string) => !/[^\x20-\x7e]/.test(text);

interface Request {
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
}

function fetchWith(bearer: string, path: string, init: Request = {}): Promise<Response> {
  return fetch(`api/v1/${path.replace(/^\/api\/v1\//, "")}`, {
    ...init,
    headers: { ...init.headers, Authorization: `Bearer ${bearer}` },
    cache: "no-store",
  });
}

/** Fetches a path below /api/v1, or a url that the API gave. */
export async function request(path: string, init: Request = {}): Promise<Response> {
  const sent = token.value;
  if (!sendable(sent)) throw refuseToken(sent);
  const response = await fetchWith(sent, path, init);
  if (response.ok) return response;
  if (response.status === 401) throw refuseToken(sent);
  const body = (await response.json().catch(() => ({}))) as Partial<ErrorBody>;
  if (body.error) throw new Refusal(body.error.message, response.status === 409);
  // A proxy answers like this while the server is away.
  if (response.status >= 500) throw new Error(response.statusText);
  throw new Refusal(`The server answered with status ${response.status}.`);
}

export async function get<T>(path: string, signal?: AbortSignal): Promise<T> {
  return (await (await request(path, { signal })).json()) as T;
}

/** Follows a list's pages to its end. */
export async function getAll<T>(path: string, signal: AbortSignal): Promise<T[]> {
  const items: T[] = [];
  for (let next: string | undefined = path; next;) {
    const response = await request(next, { signal });
    items.push(...((await response.json()) as T[]));
    next = /<([^>]+)>; rel="next"/.exec(response.headers.get("Link") ?? "")?.[1];
  }
  return items;
}

export function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

// A plain link or image cannot carry the token, so files are fetched and handed over as blobs.
export async function blobUrl(url: string, signal?: AbortSignal): Promise<string> {
  return URL.createObjectURL(await (await request(url, { signal })).blob());
}
