// The entry point: how work gets into the page and out of it.

import type { Bytes } from "./bytestream";
import { element, find, messageOf } from "./dom";
import { examples, fromExample } from "./examples";
import { notify, setStatus, setUpFrame, showSection, withStorage } from "./frame";
import { type Catalogue, Session } from "./session";
import { Shelf } from "./shelf";
import { fromFile, fromFragment, inputOf, toFragment, type Workspace } from "./workspace";

class Page {
  private readonly shelf = new Shelf();
  private readonly session: Session;
  private readonly picker = find<HTMLSelectElement>("#picker");

  constructor(catalogue: Catalogue, shared: Workspace | undefined) {
    const saved = shared ? undefined : withStorage(() => this.shelf.latest());
    this.shelf.start(saved?.key);
    this.session = new Session(catalogue, shared ?? saved?.workspace ?? fromExample(examples[0]), () => this.save());
    this.settle(shared !== undefined);
    this.listen();
  }

  private save(): void {
    withStorage(() => this.shelf.save(this.session.workspace));
  }

  /** Follows each change of workspace. */
  private settle(save: boolean): void {
    if (save) this.save();
    withStorage(() => this.shelf.tidy(this.session.workspace));
    const others = withStorage(() => this.shelf.others()) ?? [];
    const when = (time: number) => new Date(time).toLocaleString(undefined, { dateStyle: "short", timeStyle: "short" });
    this.picker.replaceChildren(
      element("option", { value: "", hidden: true, selected: true }, "Examples"),
      element("optgroup", { label: "Examples" }, ...examples.map(({ title, kernel }) => new Option(title, kernel))),
      element("optgroup", { label: "Your earlier work", hidden: others.length === 0 },
        ...others.map(({ key, workspace, time }) => new Option(`${workspace.name} · ${when(time)}`, key))));
  }

  private open(workspace: Workspace, key?: string): void {
    notify("");
    this.shelf.start(key);
    this.session.open(workspace);
    this.settle(true);
  }

  /** Examples and files are shown on the devices already chosen. */
  private openInSamePanes(workspace: Workspace): void {
    this.open({ ...workspace, panes: structuredClone(this.session.workspace.panes) });
  }

  private pick(): void {
    const example = examples.find(({ kernel }) => kernel === this.picker.value);
    if (example) return this.openInSamePanes(fromExample(example));
    const saved = this.shelf.others().find(({ key }) => key === this.picker.value);
    if (saved) this.open(saved.workspace, saved.key);
  }

  private async openFile(file: File | undefined): Promise<void> {
    try {
      if (file) this.openInSamePanes(await fromFile(file));
    } catch (error) {
      notify(`${file?.name} cannot be opened: ${messageOf(error)}.`);
    }
  }

  private async download(kind: string): Promise<void> {
    const { workspace } = this.session;
    const offer = (data: Bytes, name: string) => {
      const href = URL.createObjectURL(new Blob([data], { type: "application/octet-stream" }));
      element("a", { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    };
    if (kind === "cl") return offer(inputOf(workspace), workspace.name);
    const build = await this.session.build();
    const stem = build.request.name.replace(/\.[^.]*$/, "");
    if (!build.ok) notify("The program has errors, so there is nothing to download.");
    else if (kind === "spv") offer(build.spirv, `${stem}.spv`);
    else offer(build.binary, `${stem}.${build.request.device}.bin`);
  }

  private async share(): Promise<void> {
    const [link, copy] = [find<HTMLInputElement>("#link"), find("#copy")];
    link.value = new URL(`#${await toFragment(this.session.workspace)}`, location.href).href;
    link.onfocus = () => link.select();
    copy.textContent = "Copy";
    copy.onclick = async () => {
      try {
        await navigator.clipboard.writeText(link.value);
        copy.textContent = "Copied";
      } catch {
        link.focus(); // pages served without TLS have no clipboard
        copy.textContent = "Press Ctrl+C";
      }
    };
    find<HTMLDialogElement>("#sharing").showModal();
  }

  private listen(): void {
    const [file, download] = [find<HTMLInputElement>("#file"), find<HTMLSelectElement>("#download")];
    this.picker.onchange = () => this.pick();
    find("#open").onclick = () => file.click();
    find("#share").onclick = () => this.share();
    file.onchange = () => this.openFile(file.files?.[0]).then(() => (file.value = ""));
    download.onchange = () => {
      void this.download(download.value);
      download.value = "";
    };
    // The arrow keys would choose from these menus without opening them.
    for (const menu of [this.picker, download]) {
      menu.onkeydown = (event) => {
        if (!event.key.startsWith("Arrow")) return;
        event.preventDefault();
        menu.showPicker();
      };
    }
    addEventListener("hashchange", () => void takeShared().then((shared) => shared && this.open(shared)));

    // These capture, to come before the editor.
    for (const type of ["dragover", "drop"] as const) {
      addEventListener(type, (event) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        event.stopPropagation();
        if (type === "drop") void this.openFile(event.dataTransfer.files[0]);
      }, true);
    }
    const shortcuts = new Map<string, () => unknown>([
      ["o", () => file.click()],
      ["s", () => this.download("cl")],
      ["Enter", () => {
        showSection("run");
        return this.session.runner.run();
      }],
    ]);
    addEventListener("keydown", (event) => {
      const shortcut = (event.ctrlKey || event.metaKey) && !event.altKey && shortcuts.get(event.key);
      if (!shortcut) return;
      event.preventDefault();
      event.stopPropagation();
      shortcut();
    }, true);
  }
}

/** Reads a shared link, and clears it from the address so that a reload keeps later edits. */
async function takeShared(): Promise<Workspace | undefined> {
  if (location.hash.length <= 1) return undefined;
  try {
    const shared = await fromFragment(location.hash.slice(1));
    history.replaceState(null, "", location.pathname + location.search);
    return shared;
  } catch (error) {
    notify(`This link cannot be opened: ${messageOf(error)}.`);
    return undefined;
  }
}

try {
  setUpFrame();
  const catalogue = (await (await fetch("catalogue.json")).json()) as Catalogue;
  new Page(catalogue, await takeShared());
} catch (error) {
  setStatus("");
  notify(`The playground could not start: ${messageOf(error)}`);
}
