import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Run } from "../../api/generated";
import { useCommand } from "../../api/useCommand";
import { type DiffLine } from "../../lib/diff";
import { draftOf, setDrafts, useDrafts } from "../../lib/drafts";
import { count } from "../../lib/format";
import { submitted } from "../../lib/forms";
import { useNow } from "../../lib/useNow";
import { Fold } from "../../ui/Fold";
import { Problem } from "../../ui/Problem";
import { isAtRest, spentLimits } from "../control/limits";
import { MoreBudget, readMoreBudget } from "../control/MoreBudget";

const prefix = (run: string) => `${run}/comment/`;

/** The name of a comment's draft. It holds all that the run is told of the place. */
export function commentDraft(run: string, path: string, { kind, number, text }: DiffLine): string {
  return `${prefix(run)}${path}, ${kind === "removed" ? "removed " : ""}line ${number}:\n> ${text.trim().slice(0, 200)}`;
}

/** The drafts of one file's comments. The list stays the same while they are typed in. */
export function useCommented(run: string | undefined, path: string): string[] {
  const names = JSON.stringify(Object.keys(useDrafts()).filter((name) => run && name.startsWith(`${prefix(run)}${path}, `)));
  return useMemo(() => JSON.parse(names) as string[], [names]);
}

// An empty draft is no draft, so each begins with a mark that is not shown.
const mark = "+";
let begun = "";

export function beginComment(draft: string): void {
  begun = draft;
  setDrafts({ [draft]: draftOf(draft) || mark });
}

export function CommentBox({ draft }: { draft: string }) {
  const text = useDrafts()[draft] ?? mark;
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (begun === draft) box.current?.focus();
    begun = "";
  }, [draft]);
  return (
    <div class="comment text-form">
      <textarea
        ref={box}
        rows={1}
        aria-label="Comment"
        placeholder="Say what should change here…"
        value={text.slice(mark.length)}
        onInput={(event) => setDrafts({ [draft]: mark + event.currentTarget.value })}
      />
      <button type="button" class="button bare" onClick={() => setDrafts({ [draft]: "" })}>
        Remove
      </button>
    </div>
  );
}

/** Sends all of a run's comments as one follow-up. It stays at the foot of the screen while there are any. */
export function SendComments({ run }: { run: Run }) {
  const { send, busy, error } = useCommand(run.id);
  const now = useNow(30_000);
  const comments = Object.entries(useDrafts()).flatMap(([name, text = ""]) =>
    name.startsWith(prefix(run.id)) && text.slice(mark.length).trim() ? { name, text } : [],
  );
  if (comments.length === 0) return null;

  const onSubmit = submitted(async (field) => {
    const places = comments.map(({ name, text }) => `${name.slice(prefix(run.id).length)}\n${text.slice(mark.length).trim()}`);
    const text = ["Deal with these review comments.", ...places].join("\n\n");
    const sent = await (isAtRest(run) || run.spent
      ? send("resume", () => ({ text, ...readMoreBudget(field) }))
      : send("tell", { text }));
    for (const comment of sent ? comments : []) if (draftOf(comment.name) === comment.text) setDrafts({ [comment.name]: "" });
  });
  return (
    <form class="card send-comments" aria-label="Comments" onSubmit={onSubmit}>
      <MoreBudget run={run} spent={isAtRest(run) || run.spent ? spentLimits(run, now) : []} />
      <Problem message={error} />
      {/* A comment's line may have moved or gone since, so this is where every one can be found. */}
      <Fold class="minor" summary={count(comments.length, "comment")}>
        {comments.map(({ name }) => (
          <div key={name}>
            <p class="evidence plain">{name.slice(prefix(run.id).length)}</p>
            <CommentBox draft={name} />
          </div>
        ))}
      </Fold>
      <div class="actions">
        <button type="submit" class="button primary" disabled={busy}>
          Send as one follow-up
        </button>
      </div>
    </form>
  );
}
