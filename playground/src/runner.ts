import { type Field, Plan } from "./arguments";
import type { Build, Kernel } from "./compiler";
import { element, find, messageOf } from "./dom";
import type { Guest } from "./guest";
import { Results } from "./results";
import { simulate } from "./simulator";
import type { Workspace } from "./workspace";

/** What the runner needs from the page around it. */
export interface Surroundings {
  workspace(): Workspace;
  /** The build of the source as it stands, once there is one. */
  build(): Promise<Build>;
  save(): void;
  showCycles(byLine: Map<number, number>): void;
}

/** The form that launches a kernel, and its results. */
export class Runner {
  private readonly results = new Results();
  private readonly button = find("#start");
  private readonly picker = find<HTMLSelectElement>("#kernel");
  private readonly check = find<HTMLInputElement>("#check");
  private readonly fields = find("#fields");
  private kernels: Kernel[] = [];
  /** The rows on show. While they stay the same, so do the elements, and with them the focus. */
  private layout = "";
  private readonly controls = new Map<string, HTMLInputElement | HTMLSelectElement>();
  private running?: AbortController;
  private outdated = false;

  constructor(private readonly simulator: Guest, private readonly page: Surroundings) {
    find("#launch").onsubmit = (event) => {
      event.preventDefault();
      if (this.running) this.stop();
      else void this.run();
    };
    this.picker.onchange = () => this.change({ kernel: this.picker.value });
    this.check.onchange = () => this.change({ check: this.check.checked });
  }

  /** Starts on another workspace. */
  reset(): void {
    this.stop();
    this.layout = "";
    this.check.checked = this.page.workspace().check;
    this.offer([]);
    this.results.reset();
  }

  /** Notes that the program has changed. */
  outdate(): void {
    this.outdated = true;
    this.results.outdate();
  }

  offer(kernels: Kernel[]): void {
    this.kernels = kernels;
    const chosen = this.kernel();
    this.picker.replaceChildren();
    for (const k of kernels) this.picker.add(new Option(k.name, k.name, false, k === chosen));
    this.showFields();
  }

  async run(): Promise<void> {
    this.stop();
    const running = (this.running = new AbortController());
    this.button.textContent = "Stop";
    this.results.say("Running…");
    this.page.showCycles(new Map());
    try {
      await this.launch(running.signal);
    } catch (error) {
      if (!running.signal.aborted) this.results.say(messageOf(error), "error");
    }
    if (!running.signal.aborted) this.finish();
  }

  private async launch(signal: AbortSignal): Promise<void> {
    const build = await this.page.build();
    const [workspace, kernel] = [this.page.workspace(), this.kernel()];
    if (!build.ok || !kernel) throw new Error(build.ok ? "The program has no kernel to run." : "The program has errors, so it cannot run.");
    this.outdated = false;
    const plan = new Plan(kernel, workspace.launch);
    const outcome = await simulate(this.simulator, build, plan.launch(workspace.check), signal).catch((error: unknown) => {
      throw new Error(`The kernel was stopped: ${messageOf(error)}.`);
    });
    this.results.show(outcome, plan.memories, build.request.device);
    if (this.outdated) return this.results.outdate();
    const byLine = new Map<number, number>();
    for (const { file, line, cycles } of outcome.lines) {
      if (file === build.request.name) byLine.set(line, (byLine.get(line) ?? 0) + cycles);
    }
    this.page.showCycles(byLine);
  }

  private stop(): void {
    if (!this.running) return;
    this.running.abort();
    this.finish();
    this.results.say("The kernel was stopped.");
  }

  private finish(): void {
    this.running = undefined;
    this.button.textContent = "Run";
  }

  private kernel(): Kernel | undefined {
    return this.kernels.find(({ name }) => name === this.page.workspace().kernel) ?? this.kernels[0];
  }

  private change(changed: Partial<Workspace>): void {
    Object.assign(this.page.workspace(), changed);
    this.page.save();
    this.showFields();
  }

  private showFields(): void {
    const kernel = this.kernel();
    const rows = kernel ? new Plan(kernel, this.page.workspace().launch).rows : [];
    const layout = JSON.stringify(rows, (key, value: unknown) => (key === "fallback" ? undefined : value));
    if (layout !== this.layout) {
      this.layout = layout;
      this.controls.clear();
      this.fields.replaceChildren(...rows.map((row) => element("fieldset", {},
        element("legend", {}, element("b", {}, row.name), " ", element("span", { className: "muted" }, row.detail)),
        ...row.fields.map((field) => this.control(field)))));
    }
    for (const { key, fallback } of rows.flatMap((row) => row.fields)) this.controls.get(key)?.setAttribute("placeholder", fallback);
  }

  private control({ key, label, options = [], fixed }: Field): HTMLElement {
    const value = this.page.workspace().launch[key] ?? "";
    const items = options.map((option) => new Option(option, option, false, option === value));
    const control = fixed ? element("select", {}, ...items) : element("input", { value, spellcheck: false, autocomplete: "off" });
    const suggestions = !fixed && items.length > 0 && element("datalist", { id: `suggestions-${this.controls.size}` }, ...items);
    if (suggestions) control.setAttribute("list", suggestions.id);
    control.name = key;
    control.oninput = () => this.change({ launch: { ...this.page.workspace().launch, [key]: control.value } });
    this.controls.set(key, control);
    return element("label", {}, element("span", { className: "muted" }, label), control, suggestions);
  }
}
