import { useEffect, useRef } from "preact/hooks";
import { Problem } from "../ui/Problem";

/** Why a form was refused. It scrolls itself into view. */
export function FormProblem({ message }: { message: string | undefined }) {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    box.current?.scrollIntoView({ block: "center" });
  }, [message]);
  if (!message) return null;
  return (
    <div ref={box}>
      <Problem message={message} />
    </div>
  );
}
