// The browser's half of test/bench/playground.go. It prints the bytes that the first result took.
// Then, for each example named on standard input, it prints the milliseconds of one recompile.

import { createInterface } from "node:readline";
import { built, pickExample, start } from "./harness";

const harness = await start();
const page = await harness.browser.newPage();
const sizes: Promise<number>[] = [];
page.on("request", (request) => sizes.push(request.sizes().then((size) => size.responseHeadersSize + size.responseBodySize)));
await page.goto(harness.url);
await built(page);
console.log((await Promise.all(sizes)).reduce((a, b) => a + b));

/** An edit that changes the code of every example, and moves all its lines. */
const edit = "#define get_global_id(d) (get_global_id(d) ^ 1)\n";
const warmUps = 3;
let edited = false;

/** Makes the edit or undoes it, and returns the time from the start of the build until the panes hold its result. */
async function recompile(): Promise<number> {
  await page.evaluate(() => performance.clearMeasures());
  await page.locator("#editor .cm-content").press(edited ? "Control+z" : "Control+Home");
  if ((edited = !edited)) await page.keyboard.insertText(edit);
  const measured = await page.waitForFunction(() => performance.getEntriesByName("build")[0]?.duration, undefined, { polling: 250 });
  if (await page.locator("#problems li").count()) throw new Error(await page.innerText("#problems"));
  return (await measured.jsonValue())!;
}

let shown = "";
for await (const example of createInterface({ input: process.stdin })) {
  if (example !== shown) {
    await pickExample(page, (shown = example));
    edited = false;
    for (let i = 0; i < warmUps; i++) await recompile();
  }
  console.log(await recompile());
}
await harness.close();
