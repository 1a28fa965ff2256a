import type { Bytes } from "./bytestream";
import type { Answer } from "./worker";

/** Hears what fraction of a download has arrived; 1 also follows a failure. */
export type Progress = (fraction: number) => void;

/** A cancelled job may take this long to end by itself, which keeps its worker warm. */
const graceMilliseconds = 200;

/** A WASI program in a worker of its own, downloaded on first use. Jobs run one at a time. */
export class Guest {
  private module?: Promise<WebAssembly.Module>;
  private worker?: Worker;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly url: string,
    private readonly size: number,
    private readonly limitSeconds: number,
    private readonly progress: Progress,
  ) {}

  load(): Promise<WebAssembly.Module> {
    return (this.module ??= this.download().catch((error: unknown) => {
      this.module = undefined; // so that the next job tries again
      throw new Error(`${this.url} did not load (${String(error)})`);
    }));
  }

  private async download(): Promise<WebAssembly.Module> {
    try {
      this.progress(0);
      const response = await fetch(this.url);
      if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
      let received = 0;
      const counter = new TransformStream<Bytes, Bytes>({
        transform: (chunk, out) => {
          this.progress(Math.min((received += chunk.length) / this.size, 0.99));
          out.enqueue(chunk);
        },
      });
      const headers = { "Content-Type": "application/wasm" };
      return await WebAssembly.compileStreaming(new Response(response.body.pipeThrough(counter), { headers }));
    } finally {
      this.progress(1);
    }
  }

  /** Returns the program's standard output, or throws with the reason that it stopped. */
  run(input: Bytes, signal: AbortSignal): Promise<Bytes> {
    const result = this.queue.then(async () => {
      const module = await this.load();
      signal.throwIfAborted();
      const output = await this.exchange(module, input, signal);
      signal.throwIfAborted();
      return output;
    });
    this.queue = result.catch(() => undefined);
    return result;
  }

  private exchange(module: WebAssembly.Module, input: Bytes, signal: AbortSignal): Promise<Bytes> {
    if (!this.worker) {
      this.worker = new Worker("worker.js", { type: "module" });
      this.worker.postMessage(module);
    }
    const worker = this.worker;
    const timers: number[] = [];
    return new Promise<Bytes>((resolve, reject) => {
      const stop = (reason: string) => {
        worker.terminate();
        this.worker = undefined;
        reject(new Error(reason));
      };
      const stopAfter = (milliseconds: number, reason: string) => timers.push(window.setTimeout(() => stop(reason), milliseconds));
      stopAfter(this.limitSeconds * 1000, `it ran for more than ${this.limitSeconds} seconds`);
      signal.onabort = () => stopAfter(graceMilliseconds, "it was cancelled");
      worker.onerror = () => stop("its worker did not start");
      worker.onmessage = ({ data }: MessageEvent<Answer>) => ("output" in data ? resolve(data.output) : stop(data.failure));
      worker.postMessage(input, [input.buffer]);
    }).finally(() => {
      signal.onabort = null;
      timers.forEach((timer) => clearTimeout(timer));
    });
  }
}
