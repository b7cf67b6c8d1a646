import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import type { Tone } from "../../api/generated";
import { Icon, type IconName } from "../../ui/Icon";

const shownAtFirst = 8;

export function Part({ title, children }: { title: string; children?: ComponentChildren }) {
  const heading = useId();
  return (
    <div class="report-part" role="group" aria-labelledby={heading}>
      <h3 class="label" id={heading}>
        {title}
      </h3>
      {children}
    </div>
  );
}

export interface Entry {
  look?: { name: IconName; tone: Tone; label?: string };
  text: ComponentChildren;
  note?: string;
  detail?: ComponentChildren;
}

interface Props {
  title: string;
  entries: Entry[];
  /** The text for an empty list. */
  none?: string;
}

/** A part of the report that is a list. A long one shows its first entries until it is expanded. */
export function ListPart({ title, entries, none = "None." }: Props) {
  const [whole, setWhole] = useState(false);
  const shown = whole ? entries : entries.slice(0, shownAtFirst);
  return (
    <Part title={title}>
      {entries.length === 0 && <p class="evidence">{none}</p>}
      <ul class="checklist tight">
        {shown.map(({ look, text, note, detail }, i) => (
          <li key={i}>
            {look && <Icon {...look} />}
            <div>
              <p>
                {text} <span class="muted">{note}</span>
              </p>
              {detail && <p class="evidence">{detail}</p>}
            </div>
          </li>
        ))}
      </ul>
      {shown.length < entries.length && (
        <button type="button" class="button" onClick={() => setWhole(true)}>
          Show {entries.length - shown.length} more
        </button>
      )}
    </Part>
  );
}
