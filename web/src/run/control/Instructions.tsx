import type { Run } from "../../api/generated";
import { useCommand } from "../../api/useCommand";
import { FormProblem } from "../../create/FormProblem";
import { useNow } from "../../lib/useNow";
import { Card } from "../../ui/Card";
import { Ago } from "../../ui/Time";
import { spentLimits } from "./limits";
import { MoreBudget, readMoreBudget } from "./MoreBudget";
import { TextForm } from "./TextForm";
import { useInstructionDraft } from "./useInstructionDraft";

const tell = { verb: "tell", label: "Instruction", placeholder: "Steer the run…", action: "Send" } as const;
const followUp = { verb: "resume", label: "Follow-up", placeholder: "Ask for more…", action: "Follow up" } as const;

export function Instructions({ run }: { run: Run }) {
  const { send, busy, error } = useCommand(run.id);
  const draft = useInstructionDraft(run);
  const completed = run.status === "completed";
  const now = useNow(30_000);
  // Words at a gate that holds a proof need a budget too.
  const resumes = completed || (run.gate !== undefined && run.spent !== undefined);
  const { verb, ...form } = resumes ? followUp : tell;
  const open = run.actions.includes("tell");
  if (!open && run.instructions.length === 0) return null;
  return (
    <Card title="Your instructions">
      {run.instructions.length > 0 && (
        <ul class="instructions">
          {run.instructions.map(({ at, question, text, by_vigil: fixed }, i) => (
            <li key={i}>
              {question && <p class="evidence clipped">{question.split("\n")[0]}</p>}
              <p class="plain">{text}</p>
              <div class="actions">
                <small class="grow">
                  <Ago at={at} />
                </small>
                {open && !fixed && !run.parent && (
                  <button type="button" class="link" disabled={busy} onClick={() => void send("withdraw", { text })}>
                    {run.proven ? "Withdraw, and give up the proof" : "Withdraw"}
                  </button>
                )}
              </div>
            </li>
          ))}
        </ul>
      )}
      {open && (
        <TextForm
          {...form}
          draft={draft}
          busy={busy}
          onSend={(text, field) => send(verb, () => ({ text, ...readMoreBudget(field) }))}
        >
          {resumes && <MoreBudget run={run} spent={spentLimits(run, now)} />}
        </TextForm>
      )}
      <FormProblem message={error} />
    </Card>
  );
}
