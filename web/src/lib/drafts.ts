import { type Fields } from "./forms";
import { storedString, useStore } from "./store";

/** Unsent text by the name of its field. It outlasts a move to another page and a reload, but not the tab. */
export type Drafts = Partial<Record<string, string>>;

const stored = storedString("vigil.drafts", "sessionStorage");

let parsed: { text: string; drafts: Drafts } = { text: "", drafts: {} };

function parse(text: string): Drafts {
  if (text !== parsed.text) parsed = { text, drafts: JSON.parse(text || "{}") as Drafts };
  return parsed.drafts;
}

export function useDrafts(): Drafts {
  return parse(useStore(stored));
}

/** An empty text removes its draft. */
export function setDrafts(changes: Drafts): void {
  stored.set(JSON.stringify({ ...parse(stored.value), ...changes }, (_, value: unknown) => (value === "" ? undefined : value)));
}

export function draftOf(name: string): string {
  return parse(stored.value)[name] ?? "";
}

export function hasDrafts(): boolean {
  return Object.keys(parse(stored.value)).length > 0;
}

export function forgetDrafts(): void {
  stored.set("");
}

/** The properties that tie a field to its draft. */
export function drafted(drafts: Drafts, name: string) {
  return {
    value: drafts[name] ?? "",
    onInput: (event: { currentTarget: { value: string } }) => setDrafts({ [name]: event.currentTarget.value }),
  };
}

/** Clears the draft before sending, as its gate may close before the response comes, and restores it if sending fails. */
export async function sendDraft(name: string, send: (text: string) => Promise<object | undefined>): Promise<void> {
  const text = parse(stored.value)[name] ?? "";
  setDrafts({ [name]: "" });
  if (!(await send(text.trim()))) setDrafts({ [name]: [text, parse(stored.value)[name]].filter(Boolean).join("\n") });
}

/** A form whose every field is a draft. */
export interface DraftForm {
  field: (name: string) => ReturnType<typeof drafted> & { name: string };
  /** A field's text as it is now, trimmed. */
  value: Fields;
  /** The same, as of this call. */
  snapshot: () => Fields;
  set: (changes: Drafts) => void;
  clear: () => void;
}

export function draftForm(form: string, drafts = parse(stored.value)): DraftForm {
  const snapshot = () => {
    const now = parse(stored.value);
    return (name: string) => now[`${form}/${name}`]?.trim() ?? "";
  };
  const own = () => Object.keys(parse(stored.value)).filter((key) => key.startsWith(`${form}/`));
  return {
    field: (name) => ({ name, ...drafted(drafts, `${form}/${name}`) }),
    value: (name) => snapshot()(name),
    snapshot,
    set: (changes) => setDrafts(Object.fromEntries(Object.entries(changes).map(([name, text]) => [`${form}/${name}`, text]))),
    clear: () => setDrafts(Object.fromEntries(own().map((key) => [key, ""]))),
  };
}

export function useDraftForm(form: string): DraftForm {
  return draftForm(form, useDrafts());
}
