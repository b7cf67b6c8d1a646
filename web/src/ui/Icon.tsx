import type { Tone } from "../api/generated";

const ring = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5Z";

const paths = {
  met: `${ring}M5.25 8.25 7.25 10.25 10.75 6`,
  unmet: `${ring}M6 6l4 4M10 6l-4 4`,
  open: ring,
  clock: `${ring}M8 4.75V8l2.25 1.5`,
  paused: `${ring}M6.5 6v4M9.5 6v4`,
  attention: `${ring}M8 5v3.5M8 11v.01`,
  working: "M8 1.75A6.25 6.25 0 1 1 1.75 8",
  warning: "M8 2.25 14.25 13.25H1.75ZM8 6.5v3M8 11.25v.01",
  chevron: "M6 4l4 4-4 4",
  back: "M10 3.5 5.5 8l4.5 4.5",
  plus: "M8 3v10M3 8h10",
  search: "M7 2.25a4.75 4.75 0 1 0 0 9.5 4.75 4.75 0 0 0 0-9.5ZM10.5 10.5l3.25 3.25",
  bell: "M3 11.5h10l-1.25-2V6.25a3.75 3.75 0 0 0-7.5 0V9.5ZM6.75 13.75h2.5",
  theme: `${ring}M8 1.75v12.5M8 5.5l3-3M8 9l5-5M8 12.5l6-6`,
  keys: "M1.75 4h12.5v8H1.75ZM4.5 6.75h.01M8 6.75h.01M11.5 6.75h.01M5.5 9.5h5",
  leave: "M6.5 2.75H3v10.5h3.5M7 8h6.5M11 5.25 13.75 8 11 10.75",
  download: "M8 2.5v8M4.75 7.5 8 10.75l3.25-3.25M3 13.5h10",
};

export type IconName = keyof typeof paths;

/** Screen readers announce an icon only if it has a label. */
export function Icon({ name, tone, label }: { name: IconName; tone?: Tone; label?: string }) {
  return (
    <svg class="icon" data-icon={name} data-tone={tone} viewBox="0 0 16 16" role="img" aria-label={label} aria-hidden={!label}>
      <path d={paths[name]} />
    </svg>
  );
}
