// The ways of looking at a buffer or an image.

import type { Memory } from "./arguments";
import { element, grouped } from "./dom";
import { isFloat, type Values } from "./values";

const rowsPerPage = 64;
const plotWidth = 512;
const longestSide = 8192;

export function table(values: Values, memory: Memory): HTMLElement {
  const columns = memory.lanes > 1 ? memory.lanes : 4;
  const pageLength = rowsPerPage * columns;
  const body = element("tbody");
  const show = () => {
    const start = Math.max(0, Math.min(Math.floor(Number(from.value)) * memory.lanes, values.length - 1));
    const rows: HTMLElement[] = [];
    for (let at = start - (start % columns); at < Math.min(start + pageLength, values.length); at += columns) {
      const cells = Array.from({ length: Math.min(columns, values.length - at) }, (_, i) => element("td", {}, values.text(at + i)));
      rows.push(element("tr", {}, element("th", {}, String(at / memory.lanes)), ...cells));
    }
    body.replaceChildren(...rows);
  };
  const count = Math.floor(values.length / memory.lanes);
  const from = element("input", { type: "number", min: "0", max: String(count - 1), step: String(pageLength / memory.lanes), value: "0", oninput: show });
  show();
  return element("div", { className: "values" },
    values.length > pageLength && element("label", { className: "muted" }, "From element ", from, ` of ${grouped(count)}`),
    element("table", {}, body));
}

/** Where several values share a column, the line spans their range. */
export function plot(values: Values): HTMLElement {
  const [least, greatest] = values.range();
  const columns = Math.min(values.length, plotWidth);
  const y = (value: number) => (greatest > least ? (100 * (greatest - value)) / (greatest - least) : 50).toFixed(2);
  let path = "";
  let command = "M";
  for (let column = 0; column < columns; column++) {
    let [low, high] = [Infinity, -Infinity];
    for (let i = Math.floor((column * values.length) / columns); i < Math.floor(((column + 1) * values.length) / columns); i++) {
      const value = Number(values.get(i));
      if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
    }
    if (low <= high) path += `${command}${column},${y(low)}V${y(high)}`;
    command = low <= high ? "L" : "M";
  }
  const svg = (tag: string, attributes: Record<string, string>) => {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    return made;
  };
  const chart = svg("svg", { viewBox: `0 0 ${Math.max(columns - 1, 1)} 100`, preserveAspectRatio: "none" });
  chart.append(svg("path", { d: path }));
  const axis = (className: string, ...ends: (number | string)[]) => element("div", { className }, ...ends.map((end) => element("span", {}, String(end))));
  return element("div", { className: "plot", role: "img", ariaLabel: `Values from ${least} to ${greatest}` },
    axis("y-axis", short(greatest), short(least)), element("div", { className: "chart" }, chart), axis("x-axis", 0, grouped(values.length - 1)));
}

const short = (value: number): number => Number(value.toPrecision(5));

/** Rows are as long as the image's or a 2-D launch's; three or four values for each work-item are a colour. */
function layoutOf(values: Values, { shape, lanes, image }: Memory): { width: number; height: number; channels: number } {
  const perItem = values.length / shape.reduce((a, b) => a * b);
  const channels = image || perItem === 3 || perItem === 4 ? perItem : lanes === 4 ? 4 : 1;
  const pixels = values.length / channels;
  const width = Math.min(shape.length > 1 ? shape[0]! : Math.ceil(Math.sqrt(pixels)), pixels, longestSide);
  return { width, height: Math.min(Math.ceil(pixels / width), longestSide), channels };
}

/** Colours are shown as they are, without alpha; single values go from black at the least to white at the greatest. */
export function picture(values: Values, memory: Memory): HTMLElement {
  const { width, height, channels } = layoutOf(values, memory);
  const asIs = channels > 1 || values.scalar === "uchar";
  const [black, white] = asIs ? [0, isFloat(values.scalar) ? 1 : 255] : values.range();
  const pixels = new ImageData(width, height);
  for (let pixel = 0; pixel < Math.min(width * height, values.length / channels); pixel++) {
    for (let channel = 0; channel < 3; channel++) {
      const value = Number(values.get(pixel * channels + (channel % channels)));
      pixels.data[4 * pixel + channel] = (255 * (value - black)) / (white - black);
    }
    pixels.data[4 * pixel + 3] = 255;
  }
  const caption = `${width} × ${height}${asIs ? "" : `, from ${short(black)} (black) to ${short(white)} (white)`}`;
  const canvas = element("canvas", { width, height, role: "img", ariaLabel: `${memory.name}: ${caption}` });
  canvas.getContext("2d")?.putImageData(pixels, 0, 0);
  return element("figure", {}, canvas, element("figcaption", { className: "muted" }, caption));
}
