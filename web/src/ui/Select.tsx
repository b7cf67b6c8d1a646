import type { DraftForm } from "../lib/drafts";

interface Props extends ReturnType<DraftForm["field"]> {
  /** The value that applies when nothing is chosen. */
  unset: string;
  options: { value: string; label?: string; disabled?: boolean }[];
  "aria-label"?: string;
}

/** A select that keeps its value even while that is not on offer, so a draft is never quietly changed. */
export function Select({ unset, options, ...select }: Props) {
  const offered = options.filter(({ value }) => value !== unset);
  if (select.value && !offered.some(({ value }) => value === select.value)) offered.push({ value: select.value });
  return (
    <select {...select}>
      <option value="">{unset}</option>
      {offered.map(({ value, label = value, disabled }) => (
        <option key={value} value={value} disabled={disabled}>
          {label}
        </option>
      ))}
    </select>
  );
}
