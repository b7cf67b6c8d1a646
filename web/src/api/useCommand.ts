import { runPath } from "./client";
import type { AnswerRequest, ResumeRequest, Run, TellRequest } from "./generated";
import { useWrite } from "./useWrite";

interface Commands {
  answer: AnswerRequest;
  tell: TellRequest;
  resume: ResumeRequest;
  stop: Record<string, never>;
  abort: Record<string, never>;
}

/** Sends commands to one run. */
export function useCommand(id: string) {
  const { send, ...state } = useWrite<Run>();
  return { ...state, send: <V extends keyof Commands>(verb: V, body: Commands[V]) => send(`${runPath(id)}/${verb}`, body) };
}
