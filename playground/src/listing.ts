// The compiler's listings name source lines in comments. Here those become a table beside the text.

import type { View } from "./workspace";

export interface Listing {
  lines: string[];
  /** The source line of each of lines, or 0. */
  sourceLines: number[];
}

interface Syntax {
  /** Captures a file and a line, which hold for what follows. */
  place: RegExp;
  /** Ends the reach of a place. */
  boundary: RegExp;
  /** Belongs to no line. */
  label: RegExp;
}

const syntaxes: Record<View, Syntax> = {
  assembly: { place: /^\/\/ (.*):(\d+)$/, boundary: /^\/\/ kernel /, label: /^(L\d+:|$)/ },
  ir: { place: /^ {2}; (.*):(\d+)$/, boundary: /^func /, label: /^(b\d+:|$)/ },
  spirv: { place: /^ *OpLine [^;]*; (.*):(\d+)$/, boundary: /^ *(OpNoLine|OpFunctionEnd|%\w+ = OpLabel)$/, label: /^$/ },
};

/** Takes up the room that the assembler's layout keeps for long predicates and condition flags. */
function narrowed(line: string): string {
  const [, predicate = "", operation, destination, sources] = /^(\([^)]*\))? *([a-z]\S*(?: \(\d+\|M\d+\))?(?: +\(\w+\)f\d\.\d)?) +(\S+) *(.*)$/.exec(line) ?? [];
  if (!operation) return line;
  const start = `${predicate.padEnd(3)} ${operation}`.padEnd(19);
  return `${`${start} ${destination}`.padEnd(33)} ${sources}`.trimEnd();
}

/** Places in other files than fileName stay in the text. */
export function parseListing(view: View, annotated: string, fileName: string): Listing {
  const { place, boundary, label } = syntaxes[view];
  const [lines, sourceLines]: [string[], number[]] = [[], []];
  let current = 0;
  for (const line of annotated.trimEnd().split(/\r\n?|\n/)) {
    const [, file, number] = place.exec(line) ?? [];
    if (file === fileName) {
      current = Number(number);
      continue;
    }
    if (file !== undefined || boundary.test(line)) current = 0;
    lines.push(view === "assembly" ? narrowed(line) : line);
    sourceLines.push(label.test(line) ? 0 : current);
  }
  return { lines, sourceLines };
}
