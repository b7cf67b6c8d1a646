import type { Check } from "../../api/generated";
import { span } from "../../lib/format";
import { outcomeLooks } from "../../ui/looks";
import { Fold } from "../../ui/Fold";
import { Icon } from "../../ui/Icon";
import { Output } from "../../ui/Output";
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
  const log = check.url && <FileView name="check.log" url={check.url} />;
  return (
    <Fold summary={summary} open={!check.passed}>
      {check.output ? (
        <>
          <Output text={check.output} />
          {log && (
            <Fold class="minor" summary="The whole log">
              {log}
            </Fold>
          )}
        </>
      ) : (
        log || <Output text="" />
      )}
    </Fold>
  );
}
