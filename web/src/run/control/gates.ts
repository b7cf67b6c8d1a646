import type { Gate, GateKind, Run } from "../../api/types";

export interface GateChoice {
  label: string;
  title?: string;
  primary?: boolean;
  answer: { text?: string; choice?: number; deny?: boolean };
  /** The same answer as a text that includes the operator's words, where it can be one. */
  worded?: (text: string) => string;
}

interface GateForm {
  /** The button that answers with no words. */
  proceed?: string;
  /** What the text box asks for, if there is one. */
  prompt?: string;
  /** The button that opens the run's settings. */
  correct?: string;
  /** What happens at the deadline. */
  lapse?: string;
}

export const gateForms: Record<GateKind, GateForm> = {
  question: { prompt: "Answer in your own words…", lapse: "The manager decides in" },
  tool: { proceed: "Approve", lapse: "Denied in" },
  blocked: { proceed: "It is seen to, go on", prompt: "Say what to do, if you like…" },
  stall: { proceed: "Keep going", prompt: "Give guidance, if you like…" },
  check: { proceed: "Try again", correct: "Correct the checks…" },
  service: { proceed: "Try again", prompt: "Or tell the agents to make it work…" },
  provider: { proceed: "Try again now", correct: "Use another agent or model…", lapse: "Tries again in" },
  environment: { proceed: "Accept the server's environment" },
  confirm: { proceed: "Complete the run", prompt: "Or ask for more…" },
};

/** The answers that take one click. */
export function choicesFor(run: Run, gate: Gate): GateChoice[] {
  const { proceed } = gateForms[gate.kind];
  const choices: GateChoice[] = (gate.choices ?? []).map((label, choice) => ({
    label,
    answer: { choice },
    worded: (text) => `${label}\n\n${text}`,
  }));
  // At a service gate, words in the answer would mean not to try again.
  const worded = gate.kind === "service" ? undefined : (text: string) => text;
  if (proceed) choices.unshift({ label: proceed, primary: true, answer: {}, worded });
  if (gate.kind === "tool") choices.push({ label: "Deny", answer: { deny: true } });
  // The only requirement cannot be waived: nothing would be left to prove.
  if (gate.kind === "stall" && run.requirements.length > 1) {
    for (const { id, text, status } of run.requirements) {
      if (status !== "met") choices.push({ label: `Waive ${id}`, title: text, answer: { text: `waive ${id}` } });
    }
  }
  return choices;
}
