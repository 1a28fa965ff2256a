// Work saved in the browser. Each piece has a key of its own, so that opening an example, a file or
// a link, or typing in another tab, overwrites nothing.

import { examples } from "./examples";
import { toWorkspace, type Workspace } from "./workspace";

const prefix = "clhost.work.";
const currentKey = "clhost.current";

export interface Saved {
  key: string;
  time: number;
  workspace: Workspace;
}

const freshKey = (): string => prefix + crypto.getRandomValues(new Uint32Array(2)).join("-");
const isExample = (workspace: Workspace): boolean => examples.some(({ source }) => source === workspace.source);

function read(key: string): Saved[] {
  try {
    const stored = JSON.parse(localStorage.getItem(key) ?? "") as { time: number };
    return [{ key, time: stored.time, workspace: toWorkspace(stored) }];
  } catch {
    return []; // left as it is, for the release that can read it
  }
}

/** All methods throw where the browser refuses storage. */
export class Shelf {
  private key = freshKey();

  constructor() {
    // Another tab has changed the same piece, so from here on ours is a copy.
    addEventListener("storage", (event) => {
      if (event.key === this.key) this.start();
    });
  }

  /** Makes later saves go to a new piece of work, or to the one with this key. */
  start(key = freshKey()): void {
    this.key = key;
  }

  /** What this tab had before a reload, or else the latest work. */
  latest(): Saved | undefined {
    return read(sessionStorage.getItem(currentKey) ?? "")[0] ?? this.all()[0];
  }

  /** The other pieces that are worth going back to, newest first. */
  others(): Saved[] {
    return this.all().filter(({ key, workspace }) => key !== this.key && !isExample(workspace));
  }

  save(workspace: Workspace): void {
    localStorage.setItem(this.key, JSON.stringify({ ...workspace, time: Date.now() }));
    sessionStorage.setItem(currentKey, this.key);
  }

  /** Drops the other pieces whose source is an example's, is empty, or is this one's with the same settings. */
  tidy(current: Workspace): void {
    for (const { key, workspace } of this.all()) {
      const spare = isExample(workspace) || workspace.source.trim() === "" || JSON.stringify(workspace) === JSON.stringify(current);
      if (spare && key !== this.key) localStorage.removeItem(key);
    }
  }

  private all(): Saved[] {
    return Object.keys(localStorage).filter((key) => key.startsWith(prefix)).flatMap(read).sort((a, b) => b.time - a.time);
  }
}
