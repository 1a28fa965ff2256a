// Ties the lines of an editor to source lines: those of one source line share a colour, and light up together.

import { type Extension, type Range, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";

const colours = 6;

/** Hears of the source line under the pointer or, with follow, the cursor. 0 is none. */
export type OnPoint = (sourceLine: number, follow: boolean) => void;

/** A field that holds what its effect last brought. */
export function settable<T>(initial: T) {
  const set = StateEffect.define<T>();
  const field = StateField.define<T>({
    create: () => initial,
    update: (value, transaction) => transaction.effects.reduce((latest, effect) => (effect.is(set) ? effect.value : latest), value),
  });
  return { set, field };
}

/** The source line of each line, or 0. */
export const sourceLines = settable<number[]>([]);
const lit = settable(0);

export function sourceLineAt(view: EditorView, position: number): number {
  return view.state.field(sourceLines.field)[view.state.doc.lineAt(position).number - 1] ?? 0;
}

const bands = EditorView.decorations.of((view) => {
  const ranges: Range<Decoration>[] = [];
  for (let at = view.viewport.from; at <= view.viewport.to; ) {
    const [line, source] = [view.state.doc.lineAt(at), sourceLineAt(view, at)];
    if (source !== 0) {
      const name = `band band-${source % colours}${source === view.state.field(lit.field) ? " lit" : ""}`;
      ranges.push(Decoration.line({ class: name, attributes: { "data-source-line": String(source) } }).range(line.from));
    }
    at = line.to + 1;
  }
  return Decoration.set(ranges);
});

export function linking(onPoint: OnPoint): Extension {
  const atCursor = (view: EditorView) => sourceLineAt(view, view.state.selection.main.head);
  return [
    sourceLines.field,
    lit.field,
    bands,
    EditorView.updateListener.of((update) => {
      if (update.selectionSet && update.view.hasFocus) onPoint(atCursor(update.view), true);
    }),
    EditorView.domEventHandlers({
      mousemove: ({ clientX: x, clientY: y }, view) => onPoint(sourceLineAt(view, view.posAtCoords({ x, y }, false)), false),
      mouseleave: (_, view) => onPoint(view.hasFocus ? atCursor(view) : 0, false),
    }),
  ];
}

/** Lights a source line. With follow, scrolls to it unless it is in sight. */
export function light(view: EditorView, sourceLine: number, follow: boolean): void {
  if (view.state.field(lit.field) !== sourceLine) view.dispatch({ effects: lit.set.of(sourceLine) });
  if (!follow || sourceLine === 0 || view.hasFocus) return;
  const { doc } = view.state;
  const lines = view.state.field(sourceLines.field).slice(0, doc.lines);
  const { scrollTop, clientHeight } = view.scrollDOM;
  const [top, bottom] = [scrollTop, scrollTop + clientHeight].map((height) => doc.lineAt(view.lineBlockAtHeight(height).from).number);
  const first = lines.indexOf(sourceLine);
  if (first >= 0 && !lines.slice(top, bottom! - 1).includes(sourceLine)) {
    view.dispatch({ effects: EditorView.scrollIntoView(doc.line(first + 1).from, { y: "center" }) });
  }
}
