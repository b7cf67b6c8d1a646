import type { AnswerRequest, Gate, Run } from "../../api/generated";

export interface GateButton {
  label: string;
  title?: string;
  primary?: boolean;
  approves?: boolean;
  answer: Omit<AnswerRequest, "gate">;
  /** The same answer with what the operator typed. Absent if one answer cannot say both. */
  withText?: (typed: string) => Omit<AnswerRequest, "gate">;
}

/** The answers that take one click. */
export function gateButtons(run: Run, { form, choices = [], waivable = [] }: Gate): GateButton[] {
  const buttons: GateButton[] = [];
  if (form.again) buttons.push({ label: form.again, primary: true, answer: { again: true } });
  if (form.proceed) {
    const withText = form.words_instead ? undefined : (text: string) => ({ text, typed: true });
    buttons.push({ label: form.proceed, primary: !form.again, approves: true, answer: {}, withText });
  }
  if (form.always) buttons.push({ label: form.always, approves: true, answer: { always: true } });
  for (const [choice, label] of choices.entries()) {
    buttons.push({ label, answer: { choice }, withText: (typed) => ({ text: `${label}\n\n${typed}`, typed: true }) });
  }
  if (form.refuse) buttons.push({ label: form.refuse, answer: { deny: true }, withText: (text) => ({ deny: true, text }) });
  for (const { id, text } of run.requirements) {
    if (waivable.includes(id)) buttons.push({ label: `Waive ${id}`, title: text, answer: { text: `waive ${id}` } });
  }
  return buttons;
}
