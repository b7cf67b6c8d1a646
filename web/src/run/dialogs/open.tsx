import { Store } from "../../lib/store";

export interface Opened {
  dialog: "resume" | "budget" | "publish" | "restore" | "discard";
  /** The round that a restore is offered for. */
  round?: number;
}

/** The run page's dialog. It is kept here, so that it outlasts the card whose button opened it. */
export const opened = new Store<Opened | undefined>(undefined);

export const closeDialog = () => opened.set(undefined);

export function Opens({ label, class: look = "button", ...which }: Opened & { label: string; class?: string }) {
  return (
    <button type="button" class={look} onClick={() => opened.set(which)}>
      {label}
    </button>
  );
}
