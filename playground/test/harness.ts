// Starts `clhost playground` and a headless Chromium. Run from the top of the checkout.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";

export const clhost = resolve("bin/clhost");

export interface Harness {
  url: string;
  browser: Browser;
  close(): Promise<void>;
}

export async function start(): Promise<Harness> {
  const server = spawn(clhost, ["playground", "--listen", "127.0.0.1:0"], { stdio: ["ignore", "pipe", "inherit"] });
  process.on("exit", () => server.kill());
  const [[greeting], browser] = await Promise.all([
    once(server.stdout, "data") as Promise<Buffer[]>,
    chromium.launch({
      executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
      chromiumSandbox: process.getuid?.() !== 0,
      args: ["--disable-gpu", "--disable-quic"],
    }),
  ]);
  const close = async () => {
    server.kill();
    await browser.close();
  };
  return { url: /http\S+/.exec(String(greeting))?.[0] ?? "", browser, close };
}

/** Waits until the panes show the source as it stands. */
export async function built(page: Page): Promise<void> {
  await page.locator("body[aria-busy=false]").waitFor();
}

export async function pickExample(page: Page, kernel: string): Promise<void> {
  await page.selectOption("#picker", kernel);
  await built(page);
}

/** Presses Run, and returns the text of the results. */
export async function run(page: Page): Promise<string> {
  await page.click("#start");
  await page.locator("#start", { hasText: "Run" }).waitFor();
  return page.innerText("#results");
}
