import { useEffect, useState } from "preact/hooks";
import type { AnswerRequest, Gate, Run } from "../../api/generated";
import { useCommand } from "../../api/useCommand";
import { sendDraft, useDrafts } from "../../lib/drafts";
import { type Fields } from "../../lib/forms";
import { useNow } from "../../lib/useNow";
import { Card } from "../../ui/Card";
import { Fold } from "../../ui/Fold";
import { Icon } from "../../ui/Icon";
import { Line } from "../../ui/Line";
import { Problem } from "../../ui/Problem";
import { Countdown } from "../../ui/Time";
import { Opens } from "../dialogs/open";
import { Patch } from "../files/Patch";
import { type GateButton, gateButtons } from "./gateButtons";
import { spentLimits } from "./limits";
import { MoreBudget, readMoreBudget } from "./MoreBudget";
import { TextForm } from "./TextForm";
import { answerDraft } from "./useInstructionDraft";

// A tap that was meant for the gate before must not land on this one.
const armAfterMs = 1000;

function useArmed(): boolean {
  const [armed, setArmed] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setArmed(true), armAfterMs);
    return () => clearTimeout(timer);
  }, []);
  return armed;
}

export function GateCard({ run, gate }: { run: Run; gate: Gate }) {
  const { send, busy, error } = useCommand(run.id);
  const { form } = gate;
  const draft = answerDraft(run, gate.id);
  const hasText = Boolean(useDrafts()[draft]?.trim());
  const armed = useArmed();
  const spent = spentLimits(run, useNow(30_000));
  const needsBudget = run.spent !== undefined;

  const answer = (given: Omit<AnswerRequest, "gate">) => send("answer", { gate: gate.id, ...given });
  // The server decides what typed text means at this gate, as it does for the command line.
  const sendTyped = (text: string, field: Fields) =>
    needsBudget && !/^(y|yes|n|no)\W*$/i.test(text)
      ? send("resume", () => ({ text, ...readMoreBudget(field) }))
      : answer({ text, typed: true });

  // Text in the box goes with any button: in its answer if that can carry it, or else as an instruction just before.
  const press = (act: () => Promise<Run | undefined>, withText?: GateButton["withText"]) =>
    sendDraft(draft, async (text) => {
      if (!text) return act();
      if (withText) return answer(withText(text));
      const told = await send("tell", { text });
      if (told) await act();
      return told;
    });
  // Here text takes the place of consent, so a button that gives it could only discard the text.
  const textConflicts = hasText && (form.words === "instruct" || form.words === "refuse" || gate.kind === "plan");
  const deadline = gate.deadline && (
    <>
      {form.countdown ?? "Goes on by itself in"} <Countdown to={gate.deadline} />
    </>
  );

  return (
    <Card title={form.title} icon="attention" tone="warning" aside={deadline} class="gate">
      <Message gate={gate} />
      {gate.why && <Why why={gate.why} command={gate.message} />}
      {gate.fix && (
        <p class="plain">
          <strong>To fix it:</strong> <Line text={gate.fix} />
        </p>
      )}
      <div class="gate-answers">
        {gateButtons(run, gate).map(({ label, title, primary, approves, answer: given, withText }, i) => (
          <button
            key={i}
            type="button"
            class={primary ? "button primary" : "button"}
            title={title}
            disabled={busy || !armed || (textConflicts && approves)}
            onClick={() => void press(() => answer(given), withText)}
          >
            {label}
          </button>
        ))}
        {form.reread && (
          <button
            type="button"
            class="button"
            disabled={busy || !armed}
            onClick={() => void press(() => send("resume", { reread_services: true }))}
          >
            {form.reread}
          </button>
        )}
        {form.correct && <Opens dialog="resume" label={form.correct} />}
        {form.prompt && (
          <TextForm
            draft={draft}
            label={form.refuse ? "Reason" : "Answer"}
            placeholder={form.prompt}
            action={form.refuse ? undefined : "Answer"}
            busy={busy}
            waits={!armed}
            onSend={sendTyped}
          >
            {needsBudget && <MoreBudget run={run} spent={spent} />}
          </TextForm>
        )}
      </div>
      {textConflicts && <small>Send what you wrote, or clear it to press “{form.proceed}”.</small>}
      <Problem message={error} />
      <small>{form.does?.join(" ")}</small>
    </Card>
  );
}

/** Stays on the screen for as long as an open gate's own card is off it. */
export function GateReminder({ gate }: { gate: Gate }) {
  const [away, setAway] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((seen) => setAway(!seen.at(-1)?.isIntersecting), { rootMargin: "-100px 0px 0px" });
    document.querySelectorAll(".gate").forEach((card) => observer.observe(card));
    return () => observer.disconnect();
  }, [gate.id]);
  if (!away) return null;
  return (
    <button type="button" class="gate-reminder" onClick={() => document.querySelector(".gate")?.scrollIntoView()}>
      <Icon name="attention" /> <span class="grow clipped">Needs you: {gate.form.title}</span> Show
    </button>
  );
}

function changesEndings(patch: string): boolean {
  const sides = ["-", "+"].map((sign) => patch.split("\n").filter((line) => line.startsWith(sign)));
  const [before, after] = sides.map((lines) => lines.some((line) => line.endsWith("\\x0d")));
  return before !== after && sides.every((lines) => lines.length > 0);
}

/** Nothing here is read as Markdown: a name or a pattern has to be seen as it was written. */
function Message({ gate: { kind, message, writes } }: { gate: Gate }) {
  if (kind === "plan") return <Outline text={message} />;
  if (kind !== "tool") return <p class="plain">{message}</p>;
  const call = <pre class="code command">{message}</pre>;
  if (!writes) return call;
  return (
    <>
      {writes.map(({ path, patch, blind }, i) => (
        <Fold key={i} class="change" open summary={<span class="mono grow">{path}</span>}>
          {blind && <p class="padded muted">vigil has not compared this with the file, so it may replace more than is shown.</p>}
          {changesEndings(patch) && <p class="padded muted">It also changes the endings of these lines.</p>}
          <Patch name={path} text={patch} />
        </Fold>
      ))}
      <Fold class="minor" summary="The exact call">
        {call}
      </Fold>
    </>
  );
}

/** Keeps each line's indent where it wraps, and the gate's buttons within reach of a long plan. */
function Outline({ text }: { text: string }) {
  return (
    <div class="outline" role="group" aria-label="The plan" tabIndex={0}>
      {text.split("\n").map((line, i) => (
        <p key={i} class="plain" data-indent={line.search(/\S|$/)}>
          {line.trim()}
        </p>
      ))}
    </div>
  );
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
