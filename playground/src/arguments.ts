// Turns a kernel's signature into the fields of a form, and what they hold into a launch.

import type { Kernel, Parameter } from "./compiler";
import { grouped, messageOf } from "./dom";
import type { Argument, Launch } from "./simulator";
import { type ElementType, parseList, parsePattern, parseType, type Pattern, patternNames, type Scalar, scalars, sizeOf, testCard, Values } from "./values";

const memoryLimitMiB = 64;
const largestGroup = 256;

// The numbers are OpenCL's.
const imageTypes: Record<string, [type: number, dimensions: number] | undefined> = {
  image2d_t: [0x10f1, 2], image3d_t: [0x10f2, 3], image2d_array_t: [0x10f3, 3], image1d_t: [0x10f4, 1], image1d_array_t: [0x10f5, 2],
};
const channelTypes = {
  unorm8: [0x10d2, "uchar", 255], float: [0x10de, "float", 1], int: [0x10d9, "int", 255], uint: [0x10dc, "uint", 255],
} as const;
const addressModes = { "clamp to edge": 0x1131, "clamp": 0x1132, "repeat": 0x1133, "mirror": 0x1134, "none": 0x1130 };
const filters = { nearest: 0x1140, linear: 0x1141 };
const coordinates = { pixels: 0, normalized: 1 };

export interface Field {
  /** Where the workspace keeps what was typed: KERNEL/NAME or KERNEL/PARAMETER/NAME. */
  key: string;
  label: string;
  /** Stands in while the field is empty. */
  fallback: string;
  /** With fixed, the only values allowed; otherwise suggestions. */
  options?: string[];
  fixed?: boolean;
}

export interface Row {
  name: string;
  detail: string;
  fields: Field[];
}

/** A buffer or image, with what it takes to show it. */
export interface Memory extends ElementType {
  name: string;
  index: number;
  writable: boolean;
  image: boolean;
  /** The extents of the image, or of the launch. */
  shape: number[];
}

const product = (sizes: number[]): number => sizes.reduce((a, b) => a * b, 1);

function parseSizes(text: string): number[] {
  const sizes = text.trim().split(/[\s,x×*]+/).map(Number);
  if (sizes.length > 3 || !sizes.every((n) => Number.isInteger(n) && n > 0 && n < 2 ** 32)) {
    throw new Error(`“${text}” is not one to three positive whole numbers, such as 64, 64`);
  }
  return sizes;
}

function kindOf(p: Parameter): Argument["kind"] {
  if (p.type === "sampler_t") return "sampler";
  if (p.access !== "") return "image";
  return p.space === "__local" ? "local" : p.space === "__private" ? "value" : "buffer";
}

/**
 * Reads the settings for one kernel. The same pass lists the fields and takes their values, so the
 * two cannot disagree; data is only made by launch.
 */
export class Plan {
  readonly rows: Row[] = [];
  readonly memories: Memory[] = [];
  /** The first thing wrong with the settings. */
  private problem?: string;
  private global = [1];
  private groupSize: number[] = [];
  private readonly makers: (() => Argument)[] = [];
  private bytes = 0;
  private prefix: string;

  constructor(private readonly kernel: Kernel, private readonly settings: Record<string, string>) {
    this.prefix = kernel.name;
    this.row("Work size", "", () => this.sizes());
    kernel.parameters.forEach((p, index) => {
      const name = p.name || `#${index}`;
      const kind = kindOf(p);
      const space = kind === "buffer" || kind === "local" ? p.space.replace("__", "") + " " : "";
      this.prefix = `${kernel.name}/${name}`;
      this.row(name, space + p.type, () => {
        const make = this[kind]({ ...p, name }, index);
        this.makers.push(() => ({ name, kind, settings: [], data: new Uint8Array(), ...make() }));
      });
    });
    if (this.bytes > memoryLimitMiB * 2 ** 20) {
      this.problem ??= `The arguments take ${grouped(Math.ceil(this.bytes / 2 ** 20))} MiB, and the playground’s limit is ${memoryLimitMiB} MiB.`;
    }
  }

  /** Throws if the settings are wrong. */
  launch(check: boolean): Launch {
    if (this.problem) throw new Error(this.problem);
    return { kernel: this.kernel.name, check, global: this.global, local: this.groupSize, arguments: this.makers.map((make) => make()) };
  }

  private row(name: string, detail: string, read: () => void): void {
    this.rows.push({ name, detail, fields: [] });
    try {
      read();
    } catch (error) {
      this.problem ??= `${name}: ${messageOf(error)}.`;
    }
  }

  private field(label: string, fallback: string | number, more: Partial<Field> = {}): string {
    const key = `${this.prefix}/${label}`;
    this.rows.at(-1)?.fields.push({ key, label, fallback: String(fallback), ...more });
    return this.settings[key]?.trim() || String(fallback);
  }

  private choice<T extends object>(label: string, table: T): keyof T {
    const options = Object.keys(table);
    const chosen = this.field(label, options[0]!, { options, fixed: true });
    return (options.includes(chosen) ? chosen : options[0]) as keyof T;
  }

  private sizes(): void {
    const required = this.kernel.groupSize.slice(0, Math.max(1, this.kernel.groupSize.findLastIndex((n) => n > 1) + 1)).filter(Boolean);
    const flat = !this.kernel.parameters.some((p) => p.type.startsWith("image2d"));
    const hasLocal = this.kernel.parameters.some((p) => kindOf(p) === "local");
    const global = this.field("global", required.length ? required.map((n) => 4 * n).join(", ") : flat ? "256" : "64, 64");
    const local = this.field("local", required.join(", ") || (hasLocal ? (flat ? "64" : "8, 8") : "auto"));
    this.global = parseSizes(global);
    if (local === "auto") return;
    this.groupSize = parseSizes(local);
    if (this.groupSize.length !== this.global.length) throw new Error("the global and local sizes need the same number of dimensions");
    if (product(this.groupSize) > largestGroup) throw new Error(`a work-group has at most ${largestGroup} work-items`);
    if (required.length && this.kernel.groupSize.some((n, i) => n !== (this.groupSize[i] ?? 1))) {
      throw new Error(`the kernel requires a local size of ${required.join(", ")}`);
    }
  }

  /** Asks for the type where the signature does not give it. */
  private type(p: Parameter): ElementType {
    return parseType(p.type) ?? { scalar: this.choice("as", scalars), lanes: 1 };
  }

  private filled(scalar: Scalar, bytes: number, pattern: Pattern): () => Argument["data"] {
    this.bytes += bytes;
    return () => {
      const values = new Values(scalar, new Uint8Array(bytes));
      for (let i = 0; i < values.length; i++) values.set(i, pattern(i));
      return values.bytes;
    };
  }

  private value(p: Parameter): () => Partial<Argument> {
    const { scalar } = this.type(p);
    const extent = /^(w|width|cols|columns)$/i.test(p.name) ? this.global[0] : /^(h|height|rows)$/i.test(p.name) ? this.global[1] : undefined;
    const count = /^(n|count|size|len|length)$/i.test(p.name) ? this.global[0] : undefined;
    const list = parseList(scalar, this.field("value", extent ?? count ?? 1));
    if (list.length * scalars[scalar][0] > p.size && list.length > 1) throw new Error(`${list.length} numbers are too many for ${p.type}`);
    if (scalars[scalar][0] > p.size) throw new Error(`${p.type} is smaller than ${scalar}`);
    const data = this.filled(scalar, p.size, (i) => list[i % list.length]!);
    return () => ({ data: data() });
  }

  private buffer(p: Parameter, index: number): () => Partial<Argument> {
    const type = this.type(p);
    const writable = p.space === "__global" && !p.constant;
    const count = this.field("count", product(this.global));
    const fill = this.field("fill", writable ? "zeros" : "index", { options: patternNames });
    const data = this.filled(type.scalar, product(parseSizes(count)) * sizeOf(type), parsePattern(type.scalar, fill, index));
    this.memories.push({ ...type, name: p.name, index, writable, image: false, shape: this.global });
    return () => ({ data: data() });
  }

  private local(p: Parameter): () => Partial<Argument> {
    const size = sizeOf(this.type(p));
    const count = product(parseSizes(this.field("count", this.groupSize.length ? product(this.groupSize) : largestGroup)));
    this.bytes += count * size;
    return () => ({ settings: [count * size] });
  }

  private image(p: Parameter, index: number): () => Partial<Argument> {
    const [type, dimensions] = imageTypes[p.type] ?? [];
    if (!type || !dimensions) throw new Error(`the playground cannot make this kind of image`);
    const size = this.field("size", Array.from({ length: dimensions }, (_, i) => this.global[i] ?? 1).join(", "));
    const [channelType, scalar, white] = channelTypes[this.choice("RGBA", channelTypes)];
    const fill = this.field("fill", p.access === "__write_only" ? "zeros" : "card", { options: ["card", ...patternNames] });
    const shape = parseSizes(size);
    if (shape.length !== dimensions) throw new Error(`the size of an ${p.type} is ${dimensions} numbers`);
    const element = { scalar, lanes: 4 };
    const pattern = fill === "card" ? testCard(shape[0]!, shape[1] ?? 1, white) : parsePattern(scalar, fill, index);
    const data = this.filled(scalar, product(shape) * sizeOf(element), pattern);
    this.memories.push({ ...element, name: p.name, index, writable: p.access !== "__read_only", image: true, shape });
    return () => ({ settings: [type, channelType, ...shape], data: data() });
  }

  private sampler(): () => Partial<Argument> {
    const settings = [
      coordinates[this.choice("coordinates", coordinates)], addressModes[this.choice("edges", addressModes)], filters[this.choice("filter", filters)],
    ];
    return () => ({ settings });
  }
}
