import { useLayoutEffect } from "preact/hooks";
import type { Run } from "../../api/generated";
import { setDrafts, useDrafts } from "../../lib/drafts";

export function answerDraft(run: Run, gate = ""): string {
  return `${run.id}/answer/${gate}`;
}

/** The name of the draft of a run's next instruction. An unsent answer moves into it when its gate closes. */
export function useInstructionDraft(run: Run): string {
  const drafts = useDrafts();
  const name = `${run.id}/instruction`;
  const late = Object.keys(drafts).find((key) => key.startsWith(answerDraft(run)) && key !== answerDraft(run, run.gate?.id));
  useLayoutEffect(() => {
    if (!late) return;
    setDrafts({ [late]: "", [name]: [drafts[name], drafts[late]].filter(Boolean).join("\n") });
    // With its field gone, the rest of the sentence would be taken for shortcuts.
    if (document.activeElement === document.body) document.getElementById(name)?.focus();
  });
  return name;
}
