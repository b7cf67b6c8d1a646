import { type ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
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
  // What has been open may be being read, so only the reader closes it.
  const wasOpen = useRef(false);
  wasOpen.current ||= open;
  const shown = chosen ?? wasOpen.current;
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
      {shown && <div class="fold-body">{children}</div>}
    </div>
  );
}
