import { type ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { drafted, sendDraft, useDrafts } from "../../lib/drafts";
import { type Fields, submitOnCtrlEnter, submitted } from "../../lib/forms";

interface Props {
  /** The name that unsent text is kept under. */
  draft: string;
  label: string;
  placeholder: string;
  /** With none, the text goes only with other buttons. */
  action?: string;
  busy: boolean;
  /** It may be typed in, but not yet sent. */
  waits?: boolean;
  /** The text is cleared only if this gives an answer, so a failure loses nothing. */
  onSend: (text: string, field: Fields) => Promise<object | undefined>;
  /** More fields, which go with the text and come before it. */
  children?: ComponentChildren;
}

export function TextForm({ draft, label, placeholder, action, busy, waits, onSend, children }: Props) {
  const { value, onInput } = drafted(useDrafts(), draft);
  const [sending, setSending] = useState<string>();
  const onSubmit = submitted(async (field) => {
    if (!field("text")) return;
    setSending(value);
    await sendDraft(draft, (text) => onSend(text, field));
    setSending(undefined);
  });
  return (
    <form class="text-form" onSubmit={onSubmit} onKeyDown={submitOnCtrlEnter}>
      {children}
      <textarea
        id={draft}
        name="text"
        rows={1}
        aria-label={label}
        placeholder={placeholder}
        value={sending ?? value}
        onInput={onInput}
        readOnly={busy}
        required
      />
      {action && (
        <button type="submit" class="button" disabled={busy || waits}>
          {action}
        </button>
      )}
    </form>
  );
}
