import type { Tone } from "../api/generated";

const mostParts = 24;

/** One segment for each requirement. The numbers beside it say the same in words. */
export function Meter({ parts }: { parts: Tone[] }) {
  return (
    <span class="meter" data-dense={parts.length > mostParts} aria-hidden="true">
      {parts.map((tone, i) => (
        <span key={i} data-tone={tone} />
      ))}
    </span>
  );
}
