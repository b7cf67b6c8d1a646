import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "./Icon";

interface Props {
  summary: ComponentChildren;
  /** Whether it is open until the reader says otherwise. */
  open?: boolean;
  class?: string;
  children: ComponentChildren;
}

/** A disclosure whose content is rendered, and so fetched, only while it is open. */
export function Fold({ summary, open = false, class: extra = "", children }: Props) {
  const [chosen, setChosen] = useState<boolean>();
  const shown = chosen ?? open;
  // Once the reader has clicked or focused inside, it stays open even if the open prop changes.
  const keepOpen = () => setChosen(true);
  return (
    <div class={`fold ${extra}`}>
      <button
        type="button"
        class="fold-summary"
        aria-expanded={shown}
        onClick={() => {
          setChosen(!shown);
        }}
      >
        <Icon name="chevron" />
        {summary}
      </button>
      {shown && (
        <div class="fold-body" onPointerDown={keepOpen} onFocusIn={keepOpen}>
          {children}
        </div>
      )}
    </div>
  );
}
