import { type Language, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { clike } from "@codemirror/legacy-modes/mode/clike";
import { classHighlighter } from "@lezer/highlight";
import type { View } from "./workspace";

/** Gives tokens the tok-* classes that page.css colours. */
export const highlighting = syntaxHighlighting(classHighlighter);

const words = (list: string): Record<string, boolean> => Object.fromEntries(list.trim().split(/\s+/).map((word) => [word, true]));

const qualifiers = "kernel global local constant private generic read_only write_only read_write";
const typeName = /^(u?(char|short|int|long)|half|float|double)(2|3|4|8|16)?$|^(void|bool|unsigned|signed|atomic_(u?int|u?long|float|flag)|\w+_t)$/;

export const openCL = StreamLanguage.define(clike({
  name: "opencl",
  keywords: words(`${qualifiers} ${qualifiers.replace(/\w+/g, "__$&")} __attribute__ break case const continue default do else enum
    extern for goto if inline restrict return sizeof static struct switch typedef union volatile while`),
  blockKeywords: words("case do else for if switch while struct enum union"),
  types: (word: string) => typeName.test(word),
  atoms: (word: string) => /^(true|false|NULL|CLK_\w+|M_\w+|INFINITY|NAN)$/.test(word),
  hooks: { "#": (stream: { match(pattern: RegExp): unknown }) => (stream.match(/\s*\w+/) ? "meta" : false) },
}));

/** A language in which the first rule that matches names each token. */
function ruled(...rules: [RegExp, string | null][]): Language {
  return StreamLanguage.define({
    token(stream) {
      for (const [pattern, name] of rules) if (stream.match(pattern)) return name;
      stream.next();
      return null;
    },
  });
}

const number = /^-?(0x[\da-f]+|\d+(\.\d+)?(e[-+]?\d+)?)/i;

export const listingLanguages: Record<View, Language> = {
  assembly: ruled(
    [/^\/\/.*/, "comment"],
    [/^L\d+:?/, "labelName"],
    [/^\((W|~?f\d|\d+\|M)[^)]*\)|^\{.*?\}|^<[\d;,]+>/, "punctuation"],
    [/^\((sat|abs|eq|ne|gt|ge|lt|le|ov|un)\)/, "meta"],
    [/^:[a-z]+/, "typeName"],
    [/^(r|a|acc|f|sr|cr|n|ce|tm)\d+(\.\d+)?|^(null|ip)\b|^r(?=\[)/, "variableName"],
    [/^[a-z][\w.]*/, "keyword"],
    [number, "number"],
  ),
  ir: ruled(
    [/^;.*/, "comment"],
    [/^b\d+\b:?/, "labelName"],
    [/^:?([if]\d+|bool)\b/, "typeName"],
    [/^(v|param|arg|system|symbol|alloca)\d+/, "variableName"],
    [/^[a-z_][\w.]*/i, "keyword"],
    [/^#-?\d+/, "meta"],
    [number, "number"],
  ),
  spirv: ruled(
    [/^;.*/, "comment"],
    [/^"(\\.|[^"\\])*"?/, "string"],
    [/^%([if]\d+_\w+)/, "number"],
    [/^%([if]\d+(x\d+)?|void|bool|(global|local|private|constant|generic|input)_[if]\d\w*)\b/, "typeName"],
    [/^%\w+/, "variableName"],
    [/^Op[A-Z]\w*/, "keyword"],
    [/^[a-z]\w*/i, "atom"],
    [number, "number"],
  ),
};
