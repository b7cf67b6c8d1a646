import { useEffect } from "preact/hooks";
import type { Run } from "../../api/generated";
import { useStore } from "../../lib/store";
import { DiscardDialog } from "./DiscardDialog";
import { closeDialog, opened } from "./open";
import { PublishDialog } from "./PublishDialog";
import { RestoreDialog } from "./RestoreDialog";
import { BudgetDialog, ResumeDialog } from "./ResumeDialog";

export function RunDialogs({ run }: { run: Run }) {
  const which = useStore(opened);
  useEffect(() => closeDialog, []);
  switch (which?.dialog) {
    case "resume":
      return <ResumeDialog run={run} />;
    case "budget":
      return <BudgetDialog run={run} />;
    case "publish":
      return <PublishDialog run={run} />;
    case "restore":
      return <RestoreDialog run={run} round={which.round} />;
    case "discard":
      return <DiscardDialog id={run.id} />;
    case undefined:
      return null;
  }
}
