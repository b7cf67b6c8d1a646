import { useState } from "preact/hooks";
import { token } from "../api/client";
import type { Server } from "../api/generated";
import { forgetProjects } from "../create/memory";
import logo from "../icon.svg";
import { forgetDrafts, hasDrafts } from "../lib/drafts";
import { useStore } from "../lib/store";
import { Dialog } from "../ui/Dialog";
import { FormDialog } from "../ui/FormDialog";
import { Icon, type IconName } from "../ui/Icon";
import { canNotify, notifying, toggleNotifying } from "./attention";
import { shortcuts } from "./keys";
import { toggleTheme } from "./theme";

interface ToolProps {
  id?: string;
  icon: IconName;
  label: string;
  pressed?: boolean;
  onClick: () => void;
}

function Tool({ id, icon, label, pressed, onClick }: ToolProps) {
  return (
    <button id={id} type="button" class="button bare" title={label} aria-label={label} aria-pressed={pressed} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}

function signOut(): void {
  forgetDrafts();
  forgetProjects();
  token.set("");
}

export function TopBar({ server }: { server: Server }) {
  const [dialog, setDialog] = useState<"keys" | "blocked" | "leave">();
  const notified = useStore(notifying) !== "";
  const close = () => setDialog(undefined);
  const closeButton = (
    <button type="button" class="button" onClick={close}>
      Close
    </button>
  );
  const onBell = () => void toggleNotifying().then((allowed) => setDialog(allowed ? undefined : "blocked"));
  return (
    <header class="top-bar">
      <a class="brand" href="#/" title={`vigil ${server.version}`}>
        <img src={logo} alt="" /> vigil
      </a>
      {canNotify && <Tool icon="bell" label="Notify me when a run needs me" pressed={notified} onClick={onBell} />}
      <Tool icon="theme" label="Switch light and dark" onClick={toggleTheme} />
      <Tool id="keys" icon="keys" label="Keyboard shortcuts" onClick={() => setDialog("keys")} />
      <Tool icon="leave" label="Forget the token" onClick={() => setDialog("leave")} />
      {server.can_create && (
        <a id="new-run" class="button" href="#/new">
          <Icon name="plus" /> New run
        </a>
      )}
      {dialog === "keys" && (
        <Dialog title="Keyboard shortcuts" onClose={close}>
          <dl class="facts">
            {[...shortcuts, { key: "Ctrl Enter", does: "Send what you wrote" }].map(({ key, does }) => (
              <div key={key}>
                <dt>
                  <kbd>{key}</kbd>
                </dt>
                <dd>{does}</dd>
              </div>
            ))}
          </dl>
          {closeButton}
        </Dialog>
      )}
      {dialog === "leave" && (
        <FormDialog title="Sign out?" action="Sign out" danger onSubmit={signOut} onClose={close}>
          <p>
            This browser forgets the token and your usual choices{hasDrafts() && ", and all that you have typed and not sent"}.
            Runs go on.
          </p>
        </FormDialog>
      )}
      {dialog === "blocked" && (
        <Dialog title="Notifications are blocked" onClose={close}>
          <p>Allow them for this site in the browser's settings, then try again.</p>
          {closeButton}
        </Dialog>
      )}
    </header>
  );
}
