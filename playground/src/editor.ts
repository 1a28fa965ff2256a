import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import { drawSelection, EditorView, gutter, GutterMarker, highlightActiveLineGutter, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { fromUTF8, utf8 } from "./bytestream";
import type { Diagnostic } from "./compiler";
import { element, find, grouped } from "./dom";
import { highlighting, listingLanguages, openCL } from "./languages";
import { linking, type OnPoint, settable, sourceLines } from "./linking";

const mostProblemsListed = 100;

/** What the source editor and the listings have in common. */
export function basics(label: string, onPoint: OnPoint): Extension {
  return [
    highlighting, linking(onPoint), drawSelection(), highlightSpecialChars(), search({ top: true }),
    keymap.of([...defaultKeymap, ...searchKeymap]),
    EditorView.contentAttributes.of({ "aria-label": label }),
  ];
}

class CyclesMarker extends GutterMarker {
  constructor(private readonly cycles: number, private readonly share: number, private readonly heat: number) {
    super();
  }

  override toDOM(): HTMLElement {
    const marker = element("div", { title: `${grouped(this.cycles)} cycles, summed over all threads` }, `${(100 * this.share).toFixed(1)}%`);
    marker.style.setProperty("--heat", `${100 * this.heat}%`);
    return marker;
  }
}

const cycles = settable(new Map<number, CyclesMarker>());
const cyclesGutter = gutter({
  class: "cycles",
  lineMarker: ({ state }, block) => state.field(cycles.field).get(state.doc.lineAt(block.from).number) ?? null,
  lineMarkerChange: ({ startState, state }) => startState.field(cycles.field) !== state.field(cycles.field),
});

/** The source, with its errors and warnings, and its cycles after a run. */
export class Editor {
  readonly view = new EditorView({ parent: find("#editor") });
  private readonly problems = find("#problems");

  constructor(private readonly onEdit: (source: string) => void, private readonly onPoint: OnPoint) {}

  /** Starts on a new text. SPIR-V can only be read. */
  open(text: string, spirv: boolean): void {
    const edits = EditorView.updateListener.of((update) => {
      if (!update.docChanged) return;
      if (update.state.field(cycles.field).size > 0) this.showCycles(new Map());
      this.onEdit(update.state.doc.toString());
    });
    this.view.setState(EditorState.create({
      doc: text,
      extensions: [
        keymap.of([...closeBracketsKeymap, ...historyKeymap, ...lintKeymap, indentWithTab]),
        basics("Source", this.onPoint), lineNumbers(), highlightActiveLineGutter(), cycles.field, cyclesGutter,
        spirv
          ? [listingLanguages.spirv, EditorState.readOnly.of(true)]
          : [openCL, history(), indentUnit.of("    "), indentOnInput(), bracketMatching(), closeBrackets(), edits],
      ],
    }));
    this.problems.replaceChildren();
  }

  /** Colours the lines that have code. */
  showCoverage(lines: Set<number>): void {
    const table = Array.from({ length: this.view.state.doc.lines }, (_, i) => (lines.has(i + 1) ? i + 1 : 0));
    this.view.dispatch({ effects: sourceLines.set.of(table) });
  }

  showCycles(byLine: Map<number, number>): void {
    const counts = [...byLine.values()];
    const [total, most] = [counts.reduce((a, b) => a + b, 0), counts.reduce((a, b) => Math.max(a, b), 0)];
    const markers = [...byLine].filter(([, n]) => n > 0).map(([line, n]) => [line, new CyclesMarker(n, n / total, n / most)] as const);
    this.view.dispatch({ effects: cycles.set.of(new Map(markers)) });
  }

  showDiagnostics(diagnostics: Diagnostic[], fileName: string): void {
    const located = diagnostics.slice(0, mostProblemsListed).map((d) => ({ ...d, range: d.file === fileName ? this.rangeOf(d) : undefined }));
    this.view.dispatch(setDiagnostics(this.view.state, located.flatMap(({ range, severity, message }) =>
      range ? [{ ...range, message, severity: severity === "note" ? "info" : severity }] : [])));
    // A longer list takes room from the editor, and must not hide the line being typed.
    if (this.view.hasFocus && located.length > this.problems.childElementCount) this.view.dispatch({ scrollIntoView: true });
    this.problems.replaceChildren(...located.map((d) => {
      const place = d.line === 0 ? "" : `${d.range ? "" : d.file + ":"}${d.line}:${d.column}`;
      const go = () => {
        this.view.focus();
        if (d.range) this.view.dispatch({ selection: { anchor: d.range.from }, scrollIntoView: true });
      };
      return element("li", {}, element("button", { onclick: go },
        element("b", { className: d.severity }, d.severity), place !== "" && element("span", { className: "muted" }, place), element("span", {}, d.message)));
    }));
  }

  private rangeOf(d: Diagnostic): { from: number; to: number } | undefined {
    const { doc } = this.view.state;
    if (d.line < 1 || d.line > doc.lines) return undefined;
    const line = doc.line(d.line);
    const bytes = utf8(line.text);
    const after = (count: number) => line.from + fromUTF8(bytes.subarray(0, Math.max(count, 0))).length;
    return { from: after(d.column - 1), to: after(d.column - 1 + Math.max(d.length, 1)) };
  }
}
