import type { Audit } from "../../api/generated";
import { count } from "../../lib/format";
import { Icon } from "../../ui/Icon";
import { Line } from "../../ui/Line";
import { findingLooks } from "../../ui/looks";
import { Markdown } from "../../ui/Markdown";

export function AuditView({ audit, failedChecks }: { audit: Audit; failedChecks?: number }) {
  const verdict = !audit.passed ? "bad" : failedChecks ? "warning" : "good";
  return (
    <>
      <p class="actions">
        <span class="pill" data-tone={audit.void ? "faint" : verdict}>
          {!audit.passed ? "Failed" : failedChecks ? `The step passed, but ${count(failedChecks, "check")} failed` : "Passed"}
        </span>
        {audit.void && (
          <span class="pill" data-tone="warning">
            Void: it does not count
          </span>
        )}
        {audit.integrity !== "clean" && (
          <span class="pill" data-tone="bad">
            Integrity: {audit.integrity}
          </span>
        )}
        {!audit.aligned && (
          <span class="pill" data-tone="warning">
            The requirements need revision
          </span>
        )}
      </p>
      {audit.summary && <Markdown text={audit.summary} />}
      <ul class="checklist tight">
        {audit.findings?.map(({ id, status, evidence }, i) => (
          <li key={i}>
            <Icon {...findingLooks[status]} />
            <p class="muted">
              <span class="tag">{id}</span> <Line text={evidence ?? "No evidence was given."} />
            </p>
          </li>
        ))}
      </ul>
    </>
  );
}
