// What a visitor works on, and its stored form. Saved work and links outlive the release that made
// them: a change of form needs a new version, and the old ones must still be read.

import { type Bytes, fromUTF8, utf8 } from "./bytestream";

export const formatVersion = 1;
export const sourceLimitMiB = 4;

export const views = { assembly: "Assembly", ir: "IR", spirv: "SPIR-V" };
export type View = keyof typeof views;

export interface PaneSettings {
  device: string;
  view: View;
  /** The IR pass to show, or "" for the last. */
  pass: string;
}

export interface Workspace {
  version: typeof formatVersion;
  name: string;
  /** OpenCL C or, with spirv set, a module in base64. */
  source: string;
  spirv: boolean;
  options: string;
  /** One pane, or two. Kernels run on the first one's device. */
  panes: PaneSettings[];
  kernel: string;
  check: boolean;
  /** What the run form's fields hold; see Field.key. */
  launch: Record<string, string>;
}

const record = (value: unknown): Record<string, unknown> => (typeof value === "object" && value !== null ? { ...value } : {});
const text = (value: unknown, fallback = ""): string => (typeof value === "string" ? value : fallback);

/** Makes a workspace of untrusted data, with defaults for what is missing. */
export function toWorkspace(data: unknown): Workspace {
  const stored = record(data);
  if (typeof stored.version === "number" && stored.version > formatVersion) throw new Error("it is from a newer version of the playground");
  if (stored.version !== formatVersion || typeof stored.source !== "string") throw new Error("it is damaged");
  const panes = Array.isArray(stored.panes) && stored.panes.length > 0 ? stored.panes.slice(0, 2) : [{}];
  const workspace: Workspace = {
    version: formatVersion,
    name: text(stored.name).slice(0, 255) || "kernel.cl",
    source: stored.source,
    spirv: stored.spirv === true,
    options: text(stored.options),
    panes: panes.map(record).map((pane) => ({
      device: text(pane.device, "cfl"),
      view: Object.hasOwn(views, text(pane.view)) ? (pane.view as View) : "assembly",
      pass: text(pane.pass),
    })),
    kernel: text(stored.kernel),
    check: stored.check !== false,
    launch: Object.fromEntries(Object.entries(record(stored.launch)).map(([key, value]) => [key, text(value)])),
  };
  inputOf(workspace); // throws if the base64 is damaged
  return workspace;
}

/** The bytes that the compiler reads. */
export function inputOf(workspace: Workspace): Bytes {
  return workspace.spirv ? fromBase64(workspace.source) : utf8(workspace.source);
}

export async function fromFile(file: File): Promise<Workspace> {
  if (file.size > sourceLimitMiB * 2 ** 20) throw new Error(`it is larger than the limit of ${sourceLimitMiB} MiB`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const spirv = ["3,2,35,7", "7,35,2,3"].includes(bytes.subarray(0, 4).join()); // the magic number, in either order
  if (!spirv && bytes.includes(0)) throw new Error("it is neither SPIR-V nor UTF-8 text");
  return toWorkspace({ version: formatVersion, name: file.name, spirv, source: spirv ? toBase64(bytes) : fromUTF8(bytes) });
}

function toBase64(bytes: Uint8Array): string {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

function fromBase64(encoded: string): Bytes {
  return Uint8Array.from(atob(encoded), (c) => c.charCodeAt(0));
}

/** A link's fragment is the workspace as JSON, deflated, in base64url. */
export async function toFragment(workspace: Workspace): Promise<string> {
  const deflated = new Blob([JSON.stringify(workspace)]).stream().pipeThrough(new CompressionStream("deflate"));
  return toBase64(new Uint8Array(await new Response(deflated).arrayBuffer())).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export async function fromFragment(fragment: string): Promise<Workspace> {
  let room = 2 * sourceLimitMiB * 2 ** 20;
  const limit = new TransformStream<Bytes, Bytes>({
    transform: (chunk, out) => ((room -= chunk.length) < 0 ? out.error() : out.enqueue(chunk)),
  });
  let data: unknown;
  try {
    const deflated = new Blob([fromBase64(fragment.replaceAll("-", "+").replaceAll("_", "/"))]).stream();
    data = await new Response(deflated.pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit)).json();
  } catch {
    throw new Error(room < 0 ? `it holds more than the limit of ${2 * sourceLimitMiB} MiB` : "it is damaged or cut short");
  }
  return toWorkspace(data);
}
