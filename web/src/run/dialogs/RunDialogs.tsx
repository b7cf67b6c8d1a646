import { useEffect } from "preact/hooks";
import type { Run, Summary } from "../../api/generated";
import { useStore } from "../../lib/store";
import { DiscardDialog } from "./DiscardDialog";
import { closeDialog, opened } from "./open";
import { PublishDialog } from "./PublishDialog";
import { RestoreDialog } from "./RestoreDialog";
import { BudgetDialog, ResumeDialog } from "./ResumeDialog";

export function RunDialogs({ run, listed }: { run: Run; listed?: Summary }) {
  const start = listed?.queue?.at;
  const which = useStore(opened);
  useEffect(() => closeDialog, []);
  switch (which?.dialog) {
    case "resume":
      return <ResumeDialog run={run} />;
    case "budget":
      return <BudgetDialog run={run} start={start && Date.parse(start) > Date.now() ? start : undefined} />;
    case "publish":
      return <PublishDialog run={run} />;
    case "restore":
      return <RestoreDialog run={run} round={which.round} />;
    case "discard":
      return <DiscardDialog id={run.id} stored={listed?.stored} />;
    case undefined:
      return null;
  }
}
