import { type ComponentChildren } from "preact";
import { FormProblem } from "../create/FormProblem";
import { submitOnCtrlEnter, submitted } from "../lib/forms";
import { Dialog } from "./Dialog";

interface Props {
  title: string;
  /** The words on the button that does it. */
  action: string;
  danger?: boolean;
  disabled?: boolean;
  error?: string;
  onSubmit: () => unknown;
  /** What was typed stays in its drafts. */
  onClose: () => void;
  /** For the Cancel button, if that is to do more than Escape, which may be pressed by mistake. */
  onCancel?: () => void;
  children: ComponentChildren;
}

export function FormDialog({ title, action, danger, disabled, error, onSubmit, onClose, onCancel, children }: Props) {
  return (
    <Dialog title={title} onClose={onClose}>
      <form class="stack" onSubmit={submitted(onSubmit)} onKeyDown={submitOnCtrlEnter}>
        {children}
        <FormProblem message={error} />
        <div class="actions">
          <button type="button" class="button" onClick={onCancel ?? onClose}>
            Cancel
          </button>
          <button type="submit" class={danger ? "button danger" : "button primary"} disabled={disabled}>
            {action}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
