import { runPath } from "./client";
import type { AnswerRequest, ResumeRequest, Run, Settings, TellRequest } from "./generated";
import { useWrite } from "./useWrite";

interface Commands {
  answer: AnswerRequest;
  tell: TellRequest;
  resume: ResumeRequest;
  withdraw: TellRequest;
  budget: Settings;
  stop: Record<string, never>;
  abort: Record<string, never>;
}

/** Sends commands to one run. */
export function useCommand(id: string) {
  const { send, ...state } = useWrite<Run>();
  return {
    ...state,
    send: <V extends keyof Commands>(verb: V, body: Commands[V] | (() => Commands[V])) => send(`${runPath(id)}/${verb}`, body),
  };
}
