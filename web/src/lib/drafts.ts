import { storedString, useStore } from "./store";

/** Unsent text by the name of its field. It outlasts a move to another page and a reload, but not the tab. */
export type Drafts = Partial<Record<string, string>>;

const stored = storedString("vigil.drafts", "sessionStorage");

const parse = (text: string) => JSON.parse(text || "{}") as Drafts;

export function useDrafts(): Drafts {
  return parse(useStore(stored));
}

/** An empty text removes its draft. */
export function setDrafts(changes: Drafts): void {
  stored.set(JSON.stringify({ ...parse(stored.value), ...changes }, (_, value: unknown) => (value === "" ? undefined : value)));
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
  if (!(await send(text.trim()))) setDrafts({ [name]: text });
}

/** A form whose every field is a draft. */
export interface DraftForm {
  field: (name: string) => ReturnType<typeof drafted> & { name: string };
  clear: () => void;
}

export function useDraftForm(form: string): DraftForm {
  const drafts = useDrafts();
  const own = Object.keys(drafts).filter((key) => key.startsWith(`${form}/`));
  return {
    field: (name) => ({ name, ...drafted(drafts, `${form}/${name}`) }),
    clear: () => setDrafts(Object.fromEntries(own.map((key) => [key, ""]))),
  };
}
