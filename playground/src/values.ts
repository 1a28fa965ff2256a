// OpenCL's numbers, between what people type and the bytes that kernels see.

import type { Bytes } from "./bytestream";

/** Each scalar's size, and its name in DataView's methods. */
export const scalars = {
  float: [4, "Float32"], int: [4, "Int32"], uint: [4, "Uint32"],
  char: [1, "Int8"], uchar: [1, "Uint8"], short: [2, "Int16"], ushort: [2, "Uint16"],
  long: [8, "BigInt64"], ulong: [8, "BigUint64"], half: [2, "Float16"], double: [8, "Float64"],
} as const;

export type Scalar = keyof typeof scalars;
export type Value = number | bigint;

export interface ElementType {
  scalar: Scalar;
  /** As stored, so 4 for a vector of 3. */
  lanes: number;
}

export const isFloat = (scalar: Scalar): boolean => scalars[scalar][1].startsWith("Float");
export const sizeOf = (type: ElementType): number => scalars[type.scalar][0] * type.lanes;

/** Reads a name such as float4 or uchar*. Structures and typedefs give undefined. */
export function parseType(name: string): ElementType | undefined {
  const [, scalar = "", lanes = "1"] = /^(?:atomic_)?([a-z]+)(2|3|4|8|16)?\*?$/.exec(name.replace("unsigned ", "u")) ?? [];
  return Object.hasOwn(scalars, scalar) ? { scalar: scalar as Scalar, lanes: lanes === "3" ? 4 : Number(lanes) } : undefined;
}

/** Bytes seen as an array of one scalar type. */
export class Values {
  readonly length: number;
  readonly get: (index: number) => Value;
  readonly set: (index: number, value: Value) => void;

  constructor(readonly scalar: Scalar, readonly bytes: Bytes) {
    const [size, name] = scalars[scalar];
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const convert = name.startsWith("Big") ? BigInt : Number;
    const [getter, setter] = [`get${name}`, `set${name}`] as const;
    this.length = Math.floor(bytes.length / size);
    this.get = (index) => view[getter](index * size, true);
    this.set = (index, value) => view[setter](index * size, convert(value) as never, true);
  }

  /** The shortest text that gives the value back. */
  text(index: number): string {
    const value = this.get(index);
    if (Object.is(value, -0)) return "-0";
    if (this.scalar === "float" || this.scalar === "half") {
      const round = this.scalar === "float" ? Math.fround : Math.f16round;
      for (let digits = 1; digits <= 9; digits++) {
        const short = Number(Number(value).toPrecision(digits));
        if (round(short) === value) return String(short);
      }
    }
    return String(value);
  }

  /** The least and greatest finite values, or zeros if there are none. */
  range(): [number, number] {
    let [least, greatest] = [Infinity, -Infinity];
    for (let i = 0; i < this.length; i++) {
      const value = Number(this.get(i));
      if (Number.isFinite(value)) [least, greatest] = [Math.min(least, value), Math.max(greatest, value)];
    }
    return least <= greatest ? [least, greatest] : [0, 0];
  }
}

function parseValue(scalar: Scalar, text: string): Value {
  const [, sign, digits = ""] = /^([-+]?)(.*)$/.exec(text.toLowerCase()) ?? [];
  if (isFloat(scalar)) {
    const magnitude = /^inf(inity)?$/.test(digits) ? Infinity : Number(digits.replace(/^([\d.e+-]+)f$/, "$1") || NaN);
    if (Number.isNaN(magnitude) && digits !== "nan") throw new Error(`“${text}” is not a number`);
    return sign === "-" ? -magnitude : magnitude;
  }
  if (!/^(\d+|0x[\da-f]+)$/.test(digits)) throw new Error(`“${text}” is not a whole number`);
  const [value, bits] = [BigInt(digits) * (sign === "-" ? -1n : 1n), 8 * scalars[scalar][0]];
  if (value !== (scalar.startsWith("u") ? BigInt.asUintN(bits, value) : BigInt.asIntN(bits, value))) throw new Error(`${text} does not fit in ${scalar}`);
  return value;
}

/** Reads numbers between commas or spaces. */
export function parseList(scalar: Scalar, text: string): Value[] {
  return text.trim().split(/[\s,]+/).map((word) => parseValue(scalar, word));
}

/** Gives the value at an index. */
export type Pattern = (index: number) => Value;

export const patternNames = ["zeros", "index", "random"];

/** Reads one of patternNames, or a list of numbers to repeat. Each seed gives its own random numbers. */
export function parsePattern(scalar: Scalar, text: string, seed: number): Pattern {
  switch (text.trim()) {
    case "zeros":
      return () => 0;
    case "index":
      return (index) => index;
    case "random": {
      let state = Math.imul(seed + 1, 0x9e3779b9);
      const fraction = () => ((state = Math.imul(state, 1664525) + 1013904223) >>> 8) / 2 ** 24;
      return isFloat(scalar) ? fraction : () => Math.floor(fraction() * (scalar === "uchar" ? 256 : 100));
    }
  }
  const list = parseList(scalar, text);
  return (index) => list[index % list.length]!;
}

/** An RGBA picture with edges and gradients, for image kernels to work on. Channels run from 0 to white. */
export function testCard(width: number, height: number, white: number): Pattern {
  return (index) => {
    const [pixel, channel] = [index >> 2, index & 3];
    const [x, y] = [(pixel % width) / width, (Math.floor(pixel / width) % height) / height];
    const radius = Math.hypot((x - 0.5) * (width / height), y - 0.5);
    const shade = (Math.floor(x * 8) + Math.floor(y * 6)) % 2 ? 1 : 0.55;
    if (channel === 3) return white;
    if (radius < 0.36) return (Math.floor(radius / 0.06) % 2) * white;
    return white * shade * (channel === 0 ? x : channel === 1 ? y : 1 - x);
  };
}
