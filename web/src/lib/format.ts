import type { Choice, TotalUsage, Usage } from "../api/generated";

export function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)}`;
}

/** Never shows an unknown cost as zero. */
export function cost(amount: number | null | undefined): string {
  return amount == null ? "unknown" : dollars(amount);
}

/** What keeps a figure for a cost from being whole or exact. */
export interface Doubts {
  cost_is_partial?: boolean;
  cost_is_estimated?: boolean;
}

/** A cost in words that claim no more than is known. */
export function qualified(amount: number, { cost_is_partial: partial, cost_is_estimated: estimated }: Doubts): string {
  if (partial) return `at least ${dollars(amount)}${estimated ? ", estimated" : ""}`;
  return (estimated ? "an estimated " : "") + dollars(amount);
}

/** A length of time in its two largest units. */
export function span(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (seconds < 60) return `${seconds}s`;
  if (minutes < 60) return `${minutes}m ${seconds % 60}s`;
  if (hours < 48) return `${hours}h ${minutes % 60}m`;
  return `${Math.floor(hours / 24)}d ${hours % 24}h`;
}

export function briefSpan(ms: number): string {
  return span(ms).replace(/ .*/, "");
}

export function between(start: string, end: string): string {
  return span(Date.parse(end) - Date.parse(start));
}

export function bytes(size: number): string {
  if (size < 1000) return `${size} B`;
  return size < 1e6 ? `${(size / 1e3).toFixed(1)} kB` : `${(size / 1e6).toFixed(1)} MB`;
}

export function ago(at: string, now: number): string {
  const elapsed = now - Date.parse(at);
  return elapsed < 60_000 ? "just now" : `${briefSpan(elapsed)} ago`;
}

const timeOfDay = new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit" });
const day = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

/** A time of day, with the date when it is not today. */
export function moment(at: string | number): string {
  const date = new Date(at);
  const time = timeOfDay.format(date);
  return date.toDateString() === new Date().toDateString() ? time : `${day.format(date)}, ${time}`;
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export function compactNumber(n: number): string {
  return compact.format(n);
}

export function count(n: number, noun: string): string {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}

export function capitalize(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}

export function baseName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}

export function choiceLabel({ agent, model, effort }: Partial<Choice> = {}): string {
  return [agent, model, effort].filter(Boolean).join(" · ");
}

/** What counts against a token budget, which leaves out cache reads. */
export function tokensOf(usage: Usage | TotalUsage = {}): number {
  return (usage.input_tokens ?? 0) + (usage.output_tokens ?? 0) + (usage.cache_write_tokens ?? 0);
}
