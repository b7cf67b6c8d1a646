import { runPath } from "../../api/client";
import type { Gate, Run } from "../../api/types";
import { useWrite } from "../../api/useWrite";
import { sendDraft, useDrafts } from "../../lib/drafts";
import { gateTitles } from "../../runs/status";
import { Card } from "../../ui/Card";
import { Markdown } from "../../ui/Markdown";
import { Problem } from "../../ui/Problem";
import { Countdown } from "../../ui/Time";
import { choicesFor, gateForms } from "./gates";
import { ResumeWithChanges } from "./ResumeWithChanges";
import { TextForm } from "./TextForm";
import { answerDraft } from "./useInstructionDraft";

export function GateCard({ run, gate }: { run: Run; gate: Gate }) {
  const { send, busy, error } = useWrite();
  const { prompt, correct, lapse = "Goes on by itself in" } = gateForms[gate.kind];
  const choices = choicesFor(run, gate);
  const answer = (body: object) => send(`${runPath(run.id)}/answer`, { gate: gate.id, ...body });
  const tell = (text: string) => send(`${runPath(run.id)}/tell`, { text });
  const draft = answerDraft(run, gate.id);
  const typed = Boolean(useDrafts()[draft]?.trim());
  // Words in the box go with any button: in its answer if that can carry them, or else just ahead of it.
  const press = (act: () => ReturnType<typeof send>, worded?: (text: string) => string) =>
    sendDraft(draft, async (text) => {
      if (!text) return act();
      if (worded) return answer({ text: worded(text) });
      const told = await tell(text);
      if (told) await act();
      return told;
    });
  // Completing would pass the words over, and sending them withdraws the proof.
  const torn = gate.kind === "confirm" && typed;
  // Any answer accepts a proof, so asking for more is an instruction.
  const onSend = (text: string) => (gate.kind === "confirm" ? tell(text) : answer({ text }));
  const deadline = gate.deadline && (
    <>
      {lapse} <Countdown to={gate.deadline} />
    </>
  );
  return (
    <Card title={gateTitles[gate.kind]} icon="attention" tone="warn" aside={deadline} class="gate">
      <Message gate={gate} />
      {gate.why && <Why why={gate.why} command={gate.message} />}
      <div class="gate-answers">
        {choices.map((choice, i) => (
          <button
            key={i}
            type="button"
            class={choice.primary ? "button primary" : "button"}
            title={choice.title}
            disabled={busy || torn}
            onClick={(event) => {
              // The second half of a double click could land on the next gate.
              if (event.detail < 2) void press(() => answer(choice.answer), choice.worded);
            }}
          >
            {choice.label}
          </button>
        ))}
        {gate.kind === "service" && (
          <button
            type="button"
            class="button"
            title="Once you have corrected the config file"
            disabled={busy}
            onClick={() => void press(() => send(`${runPath(run.id)}/resume`, { reread_services: true }))}
          >
            Read the services again
          </button>
        )}
        {correct && <ResumeWithChanges run={run} label={correct} />}
        {prompt && <TextForm draft={draft} label="Answer" placeholder={prompt} action="Answer" busy={busy} onSend={onSend} />}
      </div>
      {torn && <small>Send what you wrote, or clear it to complete the run as it is.</small>}
      <Problem message={error} />
    </Card>
  );
}

function Message({ gate }: { gate: Gate }) {
  if (gate.kind === "tool") return <pre class="code command">{gate.message}</pre>;
  if (gate.kind === "question" || gate.kind === "blocked") return <Markdown text={gate.message} />;
  return <p class="plain">{gate.message}</p>;
}

/** A reason is a rule's id, then a sentence that may quote the command once more. */
function Why({ why, command }: { why: string; command: string }) {
  const [, rule, sentence = why] = /^(\S+): ([^]+)$/.exec(why) ?? [];
  return (
    <p class="evidence plain">
      {sentence.replace(`\`${command}\``, "this command")} {rule && <code>{rule}</code>}
    </p>
  );
}
