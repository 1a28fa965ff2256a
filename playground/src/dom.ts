type Child = Node | string | false | undefined;

/** Makes an element. Strings among the children become text, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

/** Finds an element of index.html. */
export function find<T extends HTMLElement = HTMLElement>(selector: string): T {
  const found = document.querySelector<T>(selector);
  if (!found) throw new Error(`the page lacks ${selector}`);
  return found;
}

/** A row of buttons of which one is pressed. */
export function choices<T extends string>(labels: Record<T, string>, chosen: T, choose: (value: T) => void): HTMLElement {
  const buttons = (Object.keys(labels) as T[]).map((value) => {
    const button = element("button", { type: "button", ariaPressed: String(value === chosen) }, labels[value]);
    button.onclick = () => {
      for (const other of buttons) other.ariaPressed = String(other === button);
      choose(value);
    };
    return button;
  });
  return element("div", { className: "choices", role: "group" }, ...buttons);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Writes 1234 as 1,234. */
export function grouped(n: number): string {
  return n.toLocaleString("en");
}

export function counted(n: number, noun: string): string {
  return `${grouped(n)} ${noun}${n === 1 ? "" : "s"}`;
}
