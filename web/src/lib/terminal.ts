import Anser from "anser";

export interface Stretch {
  text: string;
  colour?: string;
  bold?: boolean;
}

/** Reads a program's output into lines of coloured stretches. The server has spelt out its control characters. */
export function terminalLines(output: string): Stretch[][] {
  const restored = output
    .replace(/\\x1b(?=\[[\d;?]*[A-Za-z])/g, "\x1b")
    .replace(/\\x1b\(B|(\\x0d)+$/gm, "")
    // A terminal would write over the line, and so hide what it said.
    .replaceAll("\\x0d", "\n");
  const lines: Stretch[][] = [[]];
  for (const { content, fg, decorations } of Anser.ansiToJson(restored, { use_classes: true, remove_empty: true })) {
    const colour = /red|green|yellow|blue|magenta|cyan/.exec(fg)?.[0];
    content.split("\n").forEach((text, i) => {
      if (i > 0) lines.push([]);
      if (text) lines.at(-1)?.push({ text, colour, bold: decorations.includes("bold") });
    });
  }
  return lines;
}

export const textOf = (line: Stretch[]) => line.map(({ text }) => text).join("");

const failure = /^\W*(FAIL(ED)?\b|not ok\b|panic:|Traceback\b|E {3})|\b(\w*Error|error(\[\w+\])?|fatal):|[✗✕✖✘●]/;

/** The first line that tells of a failure, or else the last one. */
export function failureLine(lines: Stretch[][]): number {
  const found = lines.findIndex((line) => failure.test(textOf(line).slice(0, 500)));
  return found < 0 ? lines.length - 1 : found;
}
