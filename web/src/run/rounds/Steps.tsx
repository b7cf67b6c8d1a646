import { useState } from "preact/hooks";
import type { Role, Step } from "../../api/generated";
import { count } from "../../lib/format";
import { Fold } from "../../ui/Fold";
import { Icon } from "../../ui/Icon";
import { Markdown } from "../../ui/Markdown";
import { Output } from "../../ui/Output";
import { FileView } from "../files/FileView";

const pageSize = 30;

// Where a manager's or auditor's JSON reply begins. The round shows what it means.
const protocolStart = /```json|(```\s*)?\{\s*"/i;

interface Props {
  /** The episode's path in the API. */
  path: string;
  steps: Step[];
  role: Role;
  live?: boolean;
}

export function Steps({ path, steps, role, live }: Props) {
  const [shown, setShown] = useState(pageSize);
  const results = new Map(steps.filter(({ kind }) => kind === "tool_result").map((step) => [step.call_id, step]));
  const prose = ({ text = "" }: Step) =>
    (role === "manager" || role === "auditor" ? (text.split(protocolStart)[0] ?? "") : text).trim();
  const rows = steps.filter(
    (step) => step.kind === "tool_call" || step.kind === "notice" || (step.kind === "text" && prose(step)),
  );
  if (rows.length === 0) return <p class="muted">{live ? "Waiting for the first step…" : "It used no tools."}</p>;
  return (
    <>
      {rows.length > shown && (
        <button type="button" class="link" onClick={() => setShown(shown * 3)}>
          {count(rows.length - shown, "earlier step")}
        </button>
      )}
      <ol class="steps" aria-label="Steps">
        {rows.slice(-shown).map((step) => (
          <li key={step.id}>
            {step.kind === "tool_call" && (
              <ToolCall path={path} call={step} result={step.call_id ? results.get(step.call_id) : undefined} />
            )}
            {step.kind === "text" && <Markdown text={prose(step)} />}
            {step.kind === "notice" && (
              <p class="toned plain" data-tone="warning">
                {step.text}
              </p>
            )}
          </li>
        ))}
      </ol>
    </>
  );
}

function ToolCall({ path, call, result }: { path: string; call: Step; result: Step | undefined }) {
  const summary = (
    <>
      <span class="tool-name">{call.tool}</span>
      <span class="mono grow tool-text">{call.text}</span>
      {result?.images && <span class="muted">{count(result.images.length, "image")}</span>}
      {result?.is_error && <Icon name="unmet" tone="bad" label="Failed" />}
    </>
  );
  return (
    <Fold summary={summary}>
      {result ? <Output text={result.text} /> : <p class="muted">No result so far.</p>}
      {result?.images?.map((name) => (
        <FileView key={name} name={name} url={`${path}/images/${name}`} image />
      ))}
      {call.input !== undefined && (
        <Fold class="minor" summary="Raw input">
          <Output text={JSON.stringify(call.input, null, 2)} />
        </Fold>
      )}
    </Fold>
  );
}
