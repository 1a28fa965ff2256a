// Runs a WASI program that is given only its standard input. The first message is the module; each
// later one is the input of a fresh instance.

import { ConsoleStdout, File, OpenFile, WASI } from "@bjorn3/browser_wasi_shim";
import { type Bytes, fromUTF8, Writer } from "./bytestream";
import { messageOf } from "./dom";

export type Answer = { output: Bytes } | { failure: string };

const memoryLimitMiB = 1024;
/** The next instance is made once the page has drawn this result, and before the next keystroke. */
const spareDelayMilliseconds = 60;

type Program = (input: Bytes) => Bytes;

async function instantiate(module: WebAssembly.Module): Promise<Program> {
  const stdin = new File([]);
  const [stdout, stderr] = [new Writer(), new Writer()];
  const collect = (into: Writer) => new ConsoleStdout((bytes) => into.raw(bytes.slice()));
  const wasi = new WASI(["guest"], [], [new OpenFile(stdin), collect(stdout), collect(stderr)], { debug: false });
  // The compiler yields now and then, so that its host can enforce limits.
  const sched_yield = () => {
    if (exports.memory.buffer.byteLength > memoryLimitMiB * 2 ** 20) throw new Error(`it needed more than ${memoryLimitMiB} MiB of memory`);
    return 0;
  };
  const instance = await WebAssembly.instantiate(module, { wasi_snapshot_preview1: { ...wasi.wasiImport, sched_yield } });
  const exports = instance.exports as { memory: WebAssembly.Memory; _start: () => void };
  return (input) => {
    stdin.data = input;
    const status = wasi.start({ exports });
    if (status !== 0) throw new Error(fromUTF8(stderr.finish()).split("\n")[0] || `it exited with status ${status}`);
    return stdout.finish();
  };
}

self.onmessage = ({ data: module }: MessageEvent<WebAssembly.Module>) => {
  let spare: Promise<Program> | undefined;
  self.onmessage = async ({ data: input }: MessageEvent<Bytes>) => {
    const program = spare ?? instantiate(module);
    spare = undefined;
    try {
      const output = (await program)(input);
      self.postMessage({ output } satisfies Answer, { transfer: [output.buffer] });
    } catch (error) {
      self.postMessage({ failure: messageOf(error) } satisfies Answer);
    }
    setTimeout(() => void (spare ??= instantiate(module)), spareDelayMilliseconds);
  };
};
