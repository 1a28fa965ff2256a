import type { Memory } from "./arguments";
import { choices, counted, element, find } from "./dom";
import { picture, plot, table } from "./figures";
import type { Outcome } from "./simulator";
import { Values } from "./values";

const figures = { table, plot, picture };
type Figure = keyof typeof figures;
const figureLabels: Record<Figure, string> = { table: "Table", plot: "Plot", picture: "Picture" };

const fewValues = 64;
const mostFindingsListed = 20;
const mostCharactersPrinted = 100_000;

/** What the latest run left. */
export class Results {
  private readonly root = find("#results");
  /** The visitor's choices, which last from one run to the next. */
  private memoryName?: string;
  private readonly chosenFigures = new Map<string, Figure>();

  reset(): void {
    this.memoryName = undefined;
    this.chosenFigures.clear();
    this.say("Press Run, or Ctrl+Enter, to run the kernel on a simulated GPU.");
  }

  say(message: string, className = "muted"): void {
    this.root.classList.remove("stale");
    this.root.replaceChildren(element("p", { className: `message ${className}`, role: "status" }, message));
  }

  /** Dims results that no longer belong to the source. */
  outdate(): void {
    this.root.classList.add("stale");
  }

  show(outcome: Outcome, memories: Memory[], device: string): void {
    const problems = [outcome.problem, ...outcome.findings.slice(0, mostFindingsListed)].filter(Boolean);
    const cut = outcome.printed.length - mostCharactersPrinted;
    const printed = outcome.printed.slice(0, mostCharactersPrinted) + (cut > 0 ? `\n… and ${counted(cut, "more character")}` : "");
    const summary = `${counted(outcome.cycles, "cycle")} · ${counted(outcome.instructions, "instruction")} · ${device}`;
    this.root.classList.remove("stale");
    this.root.replaceChildren(
      ...(outcome.problem === "" ? this.viewer(outcome, memories) : []),
      element("div", { className: "output" },
        ...problems.map((problem) => element("p", { className: problem === outcome.problem ? "error" : "warning" }, problem)),
        printed !== "" && element("pre", { ariaLabel: "printf output", tabIndex: 0 }, printed)),
      element("p", { className: "summary muted", role: "status", hidden: outcome.problem !== "" }, summary),
    );
  }

  private viewer(outcome: Outcome, memories: Memory[]): HTMLElement[] {
    const first = memories.find(({ name }) => name === this.memoryName) ?? memories.findLast(({ writable }) => writable) ?? memories[0];
    if (!first) return [];
    const [stage, switcher] = [element("div", { className: "stage", tabIndex: 0 }), element("div")];
    const showMemory = (memory: Memory) => {
      const values = new Values(memory.scalar, outcome.contents[memory.index]!);
      const natural = memory.image || memory.shape.length > 1 ? "picture" : "plot";
      const figure = this.chosenFigures.get(memory.name) ?? (values.length <= fewValues ? "table" : natural);
      const draw = (chosen: Figure) => stage.replaceChildren(figures[chosen](values, memory));
      this.memoryName = memory.name;
      switcher.replaceChildren(choices(figureLabels, figure, (chosen) => {
        this.chosenFigures.set(memory.name, chosen);
        draw(chosen);
      }));
      draw(figure);
    };
    const picker = element("select", { ariaLabel: "Buffer", onchange: () => showMemory(memories[picker.selectedIndex]!) },
      ...memories.map((memory) => new Option(memory.name, memory.name, false, memory === first)));
    showMemory(first);
    return [element("div", { className: "bar" }, picker, switcher), stage];
  }
}
