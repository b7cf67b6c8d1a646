import type { Gate, Run } from "../../api/generated";
import { useCommand } from "../../api/useCommand";
import { sendDraft, useDrafts } from "../../lib/drafts";
import { Card } from "../../ui/Card";
import { Markdown } from "../../ui/Markdown";
import { Problem } from "../../ui/Problem";
import { Countdown } from "../../ui/Time";
import { type GateButton, gateButtons } from "./gateButtons";
import { ResumeWithChanges } from "./ResumeWithChanges";
import { TextForm } from "./TextForm";
import { answerDraft } from "./useInstructionDraft";

export function GateCard({ run, gate }: { run: Run; gate: Gate }) {
  const { send, busy, error } = useCommand(run.id);
  const { form } = gate;
  const draft = answerDraft(run, gate.id);
  const hasText = Boolean(useDrafts()[draft]?.trim());
  // The server decides what typed text means at this gate, as it does for the command line.
  const sendTyped = (text: string) => send("answer", { gate: gate.id, text, typed: true });
  // Text in the box goes with any button: in its answer if that can carry it, or else as an instruction just before.
  const press = (act: () => Promise<Run | undefined>, withText?: GateButton["withText"]) =>
    sendDraft(draft, async (text) => {
      if (!text) return act();
      if (withText) return sendTyped(withText(text));
      const told = await send("tell", { text });
      if (told) await act();
      return told;
    });
  // Here text takes the place of an answer, so a button could only discard it.
  const textConflicts = hasText && form.words === "instruct";
  const deadline = gate.deadline && (
    <>
      {form.countdown ?? "Goes on by itself in"} <Countdown to={gate.deadline} />
    </>
  );
  return (
    <Card title={form.title} icon="attention" tone="warning" aside={deadline} class="gate">
      <Message gate={gate} />
      {gate.why && <Why why={gate.why} command={gate.message} />}
      <div class="gate-answers">
        {gateButtons(run, gate).map(({ label, title, primary, answer, withText }, i) => (
          <button
            key={i}
            type="button"
            class={primary ? "button primary" : "button"}
            title={title}
            disabled={busy || textConflicts}
            onClick={(event) => {
              // The second half of a double click could land on the next gate.
              if (event.detail < 2) void press(() => send("answer", { gate: gate.id, ...answer }), withText);
            }}
          >
            {label}
          </button>
        ))}
        {form.reread && (
          <button
            type="button"
            class="button"
            title="Once you have corrected the config file"
            disabled={busy}
            onClick={() => void press(() => send("resume", { reread_services: true }))}
          >
            {form.reread}
          </button>
        )}
        {form.correct && <ResumeWithChanges run={run} label={form.correct} />}
        {form.prompt && (
          <TextForm draft={draft} label="Answer" placeholder={form.prompt} action="Answer" busy={busy} onSend={sendTyped} />
        )}
      </div>
      {textConflicts && <small>Send what you wrote, or clear it to complete the run as it is.</small>}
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
