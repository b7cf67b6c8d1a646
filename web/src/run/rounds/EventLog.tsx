import type { RunEvent } from "../../api/generated";

export function EventLog({ events }: { events: RunEvent[] }) {
  return (
    <ol class="log" aria-label="Events">
      {events.map(({ seq, at, tone, text }) => (
        <li key={seq} value={seq}>
          <time dateTime={at}>{new Date(at).toLocaleTimeString()}</time>
          <span class={tone === "plain" ? undefined : "toned"} data-tone={tone}>
            {text}
          </span>
        </li>
      ))}
    </ol>
  );
}
