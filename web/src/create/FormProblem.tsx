import { useEffect, useRef } from "preact/hooks";
import { Problem } from "../ui/Problem";

const labels: Partial<Record<string, string>> = {
  after: "After run",
  at: "Not before",
  max_cost_usd: "Cost in USD",
  max_daily_cost_usd: "Cost in USD for a day",
  max_duration: "Working time",
  max_rounds: "Rounds",
  max_tokens: "Tokens",
  rounds: "More rounds",
  until: "Stop at",
  workspace: "Workspace",
};

/** Why a form was refused, with field names replaced by their labels. It scrolls itself into view. */
export function FormProblem({ message }: { message: string | undefined }) {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    box.current?.scrollIntoView({ block: "center" });
  }, [message]);
  if (!message) return null;
  return (
    <div ref={box}>
      <Problem message={message.replace(/`([a-z_]+)`/g, (mention, field: string) => labels[field] ?? mention)} />
    </div>
  );
}
