import type { PlanStep } from "../api/generated";
import { plainly } from "../create/fields";
import { Output } from "./Output";

const mostItems = 100;

/** What the server will do, or has done, as the terminal lists it. */
export function PlanSteps({ steps }: { steps: PlanStep[] }) {
  return (
    <ol class="plan" aria-label="Plan">
      {steps.map(({ tone, text, items, quote }, i) => (
        <li key={i}>
          <p class={tone === "plain" ? undefined : "toned"} data-tone={tone}>
            {plainly(text)}
          </p>
          {items && (
            <pre class="code">
              {items.slice(0, mostItems).join("\n")}
              {items.length > mostItems && `\nand ${items.length - mostItems} more`}
            </pre>
          )}
          {quote && <Output text={quote} />}
        </li>
      ))}
    </ol>
  );
}
