import type { Check } from "../../api/generated";
import { span } from "../../lib/format";
import { Fold } from "../../ui/Fold";
import { Icon } from "../../ui/Icon";
import { outcomeLooks } from "../../ui/looks";
import { CheckOutput } from "../../ui/Output";
import { FileView } from "../files/FileView";

export function CheckView({ check }: { check: Check }) {
  const summary = (
    <>
      <Icon {...outcomeLooks[check.passed ? "ok" : "failed"]} />
      <span class="mono grow">{check.command}</span>
      {check.kind && <span class="tag">{check.kind}</span>}
      {check.part && <span class="tag">{check.part}</span>}
      <span class="figures">{check.passed ? span(check.seconds * 1000) : check.verdict}</span>
    </>
  );
  // The journal has only the two ends of a long output, and the failure may lie between them.
  return (
    <Fold summary={summary} open={!check.passed}>
      {check.url ? (
        <FileView name="check.log" url={check.url} log={{ failed: !check.passed }} />
      ) : (
        <CheckOutput text={check.output ?? ""} failed={!check.passed} />
      )}
    </Fold>
  );
}
