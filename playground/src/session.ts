import { type Build, compile, type Diagnostic, type Request, spirvText } from "./compiler";
import { counted, element, find } from "./dom";
import { Editor } from "./editor";
import { progressOf, setStatus } from "./frame";
import { Guest } from "./guest";
import { light, type OnPoint } from "./linking";
import { type Device, Pane } from "./pane";
import { Runner } from "./runner";
import { inputOf, type Workspace } from "./workspace";

/** catalogue.json, which site.go writes. */
export interface Catalogue {
  devices: Device[];
  sizes: Record<string, number>;
}

const compileLimitSeconds = 15;
const runLimitSeconds = 30;
/** Keeps errors from flashing up between two keystrokes. */
const typingPauseMilliseconds = 120;

/** One device's diagnostics, then what only the other has. */
function diagnosticsOf([first, second]: Build[]): Diagnostic[] {
  const seen = new Set(first?.diagnostics.map((d) => JSON.stringify(d)));
  const more = second?.diagnostics.filter((d) => !seen.has(JSON.stringify(d))) ?? [];
  return [...(first?.diagnostics ?? []), ...more.map((d) => ({ ...d, message: `on ${second?.request.device}: ${d.message}` }))];
}

/** Keeps the editor, the panes and the runner in step with a workspace. */
export class Session {
  readonly runner: Runner;
  private readonly compiler: Guest;
  private readonly editor: Editor;
  private readonly options = find<HTMLInputElement>("#options");
  private panes: Pane[] = [];
  private compiling = new AbortController();
  private latest!: Promise<Build | undefined>;

  constructor(private readonly catalogue: Catalogue, public workspace: Workspace, private readonly save: () => void) {
    const guest = (name: string, seconds: number) => new Guest(`${name}.wasm`, catalogue.sizes[`${name}.wasm`] ?? 1, seconds, progressOf(name));
    this.compiler = guest("compiler", compileLimitSeconds);
    this.editor = new Editor((source) => this.edit({ source }), this.point);
    this.runner = new Runner(guest("simulator", runLimitSeconds), {
      workspace: () => this.workspace, build: () => this.build(), save, showCycles: (byLine) => this.editor.showCycles(byLine),
    });
    this.options.oninput = () => this.edit({ options: this.options.value });
    this.open(workspace);
  }

  open(workspace: Workspace): void {
    this.workspace = workspace;
    for (const pane of workspace.panes) {
      if (!this.catalogue.devices.some(({ name }) => name === pane.device)) pane.device = "cfl";
    }
    find("#name").textContent = workspace.name;
    this.options.value = workspace.options;
    this.editor.open(workspace.spirv ? "" : workspace.source, workspace.spirv);
    if (!workspace.spirv) workspace.source = this.editor.view.state.doc.toString(); // with the editor's line ends
    this.runner.reset();
    this.layOutPanes();
  }

  /** The first pane's build of the source as it stands. */
  async build(): Promise<Build> {
    for (;;) {
      const awaited = this.latest;
      const build = await awaited;
      if (build && awaited === this.latest) return build;
    }
  }

  private readonly point: OnPoint = (line, follow) => {
    for (const { view } of [this.editor, ...this.panes]) light(view, line, follow);
  };

  private edit(changed: Partial<Workspace>): void {
    Object.assign(this.workspace, changed);
    this.save();
    this.runner.outdate();
    this.recompile(typingPauseMilliseconds);
  }

  private layOutPanes(): void {
    const { panes } = this.workspace;
    const change = () => {
      this.save();
      this.recompile(0);
    };
    const toggle = (index: number) => {
      if (panes.length > 1) panes.splice(index, 1);
      else panes.push({ ...panes[0]!, device: panes[0]?.device === "hsw" ? "cfl" : "hsw" });
      this.save();
      this.layOutPanes();
      find(".pane .toggle").focus();
    };
    for (const pane of this.panes) pane.view.destroy();
    this.panes = panes.map((settings, index) => {
      const action = element("button", { className: "toggle", onclick: () => toggle(index) }, panes.length > 1 ? "Close" : "Compare");
      action.title = panes.length > 1 ? "Close this pane" : "Show a second device or form beside this one";
      return new Pane(settings, this.catalogue.devices, action, change, this.point);
    });
    find("#code").replaceChildren(...this.panes.map(({ root }) => root));
    this.recompile(0);
  }

  /** Cancels the build under way, and starts another after a pause. */
  private recompile(pause: number): void {
    this.compiling.abort();
    const { signal } = (this.compiling = new AbortController());
    const ready = pause > 0 ? new Promise((resolve) => setTimeout(resolve, pause)) : Promise.resolve();
    document.body.ariaBusy = "true";
    this.latest = ready.then(() => (signal.aborted ? undefined : this.compileAndShow(signal)));
  }

  private async compileAndShow(signal: AbortSignal): Promise<Build | undefined> {
    await this.compiler.load().catch(() => undefined); // compile reports a failure
    const start = performance.now();
    const { name, options, spirv, panes } = this.workspace;
    const input = inputOf(this.workspace);
    const requests = panes.map(({ device, view }): Request => ({ name, input, device, options, dumps: view === "ir", spirvText: spirv || view === "spirv" }));
    const builds = await Promise.all(requests.map((request) => compile(this.compiler, request, signal)));
    const [first] = builds;
    if (signal.aborted || !first) return undefined;

    if (spirv && this.editor.view.state.doc.length === 0) this.editor.open(spirvText(first), true);
    builds.forEach((build, i) => this.panes[i]?.show(build));
    const diagnostics = diagnosticsOf(builds);
    this.editor.showDiagnostics(diagnostics, name);
    this.editor.showCoverage(new Set(this.panes.flatMap((pane) => pane.coverage)));
    if (first.ok) this.runner.offer(first.kernels);

    const { duration } = performance.measure("build", { start });
    const count = (severity: string) => diagnostics.filter((d) => d.severity === severity).length;
    const warnings = count("warning") > 0 ? `, with ${counted(count("warning"), "warning")}` : "";
    setStatus(count("error") > 0 ? counted(count("error"), "error") : `Compiled in ${Math.round(duration)} ms${warnings}`);
    document.body.ariaBusy = "false";
    return first;
  }
}
