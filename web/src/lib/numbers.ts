/** A field that cannot be read. Its message is for the person who typed it. */
export class InputError extends Error {}

export type NumberKind = "count" | "dollars" | "tokens" | "number";

const examples: Record<NumberKind, string> = { count: "12", dollars: "20 or 7.50", tokens: "500k or 2M", number: "0.25" };
const factors: Partial<Record<string, number>> = { k: 1e3, m: 1e6, b: 1e9 };

const noCap = /^(none|no cap|no limit)$/i;

/** Digits in groups of three, with one kind of mark between them. */
const grouped = /^-?[1-9]\d{0,2}([,. '_])\d{3}(\1\d{3})*$/;

/** Gives NaN for what is no number, or could be either of two. */
function plain(text: string, whole: boolean): number {
  const [, integer = "", mark, fraction] = /^(.*?)(?:([.,])(\d+))?$/.exec(text) ?? [];
  const digits = (part: string) => (/^-?\d*$/.test(part) ? part : grouped.test(part) ? part.replace(/[^\d-]/g, "") : "?");
  // 1,000 is a thousand to some, and one to others.
  if (grouped.test(text)) return whole || !mark || grouped.test(integer) ? Number(digits(text)) : NaN;
  return mark && integer.includes(mark) ? NaN : Number(`${digits(integer)}.${fraction ?? ""}`);
}

/** Reads a number as people type one. A cap is lifted only by a word, as 0 may as well mean "spend nothing". */
export function readNumber(typed: string, kind: NumberKind, label: string): number {
  const refuse = (why: string) => new InputError(`${label}: ${why}.`);
  const isCap = kind === "dollars" || kind === "tokens";
  const text = typed.toLowerCase().replace(/\s+/g, " ").trim();
  if (isCap && noCap.test(text)) return 0;
  const bare = kind === "dollars" ? text.replace(/^(us)?\$ ?| ?(usd|\$)$/g, "") : text;
  const [, figure = bare, suffix = ""] = (kind === "tokens" ? /^(.+?) ?([kmb])$/.exec(bare) : null) ?? [];
  const whole = kind === "count" || (kind === "tokens" && !suffix);
  const value = kind === "number" && /^-?\d+\.\d+$/.test(figure) ? Number(figure) : plain(figure, whole) * (factors[suffix] ?? 1);
  if (Number.isNaN(value) || (value < 0 && kind !== "number") || (whole && !Number.isInteger(value))) {
    throw refuse(`“${typed}” is not clear; write it like ${examples[kind]}`);
  }
  if (isCap && value === 0) throw refuse("0 would let the run do nothing; give an amount, or write “none” for no cap");
  return kind === "tokens" ? Math.round(value) : value;
}

/** Gives a duration as the server reads it, which would take a bare number for seconds. */
export function readDuration(typed: string, label: string): string {
  if (noCap.test(typed)) return "0";
  if (!/^\d.*[a-z]$/i.test(typed)) throw new InputError(`${label}: “${typed}” needs a number and a unit, such as 8h or 90m.`);
  return typed.replace(/(\d),(\d{1,2})(?!\d)/g, "$1.$2");
}
