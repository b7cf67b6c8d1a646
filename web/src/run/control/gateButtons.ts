import type { AnswerRequest, Gate, Run } from "../../api/generated";

export interface GateButton {
  label: string;
  title?: string;
  primary?: boolean;
  answer: Omit<AnswerRequest, "gate">;
  /** The same answer as a text that includes what the operator typed. Absent if one answer cannot say both. */
  withText?: (typed: string) => string;
}

/** The answers that take one click. */
export function gateButtons(run: Run, { form, choices = [], waivable = [] }: Gate): GateButton[] {
  const buttons: GateButton[] = [];
  if (form.proceed) {
    buttons.push({ label: form.proceed, primary: true, answer: {}, withText: form.words_instead ? undefined : (typed) => typed });
  }
  for (const [choice, label] of choices.entries()) {
    buttons.push({ label, answer: { choice }, withText: (typed) => `${label}\n\n${typed}` });
  }
  if (form.refuse) buttons.push({ label: form.refuse, answer: { deny: true } });
  for (const { id, text } of run.requirements) {
    if (waivable.includes(id)) buttons.push({ label: `Waive ${id}`, title: text, answer: { text: `waive ${id}` } });
  }
  return buttons;
}
