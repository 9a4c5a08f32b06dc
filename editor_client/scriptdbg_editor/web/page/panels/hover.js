// The value of the name under the pointer.

import { element, make } from "../dom.js";
import { hint } from "../editor.js";

/** @typedef {{name: string, type: string, value: string, children: [string, string][], more: number}} Shown */

const DELAY_MS = 200;

const card = element("#hover");
let timer = 0;
let moves = 0;

export function hideHover() {
  clearTimeout(timer);
  moves += 1;
  card.hidden = true;
}

/** @param {import("../list.js").List<import("./source.js").Line>} list */
export function showValuesOnHover(list) {
  list.box.addEventListener("pointerleave", hideHover);
  list.box.addEventListener("scroll", hideHover);
  list.box.addEventListener("pointermove", (event) => {
    hideHover();
    const row = list.rowAt(event.target);
    const code = /** @type {Element} */ (event.target).closest("code");
    if (row && code && !event.buttons)
      timer = setTimeout(show, DELAY_MS, row.key, code, event.clientX);
  });
}

/**
 * @param {number} line
 * @param {Element} code
 * @param {number} x
 */
async function show(line, code, x) {
  const [before, column] = [moves, columnAt(code, x)];
  /** @type {Shown | null} */
  const shown = column < 0 ? null : await hint("source.hover", { line, column });
  if (!shown || moves !== before) return;
  card.replaceChildren(
    make("div", {}, make("span.name", {}, shown.name), make("span.type", {}, shown.type)),
    make("div.value", {}, shown.value),
    ...shown.children.map(([name, value]) =>
      make("div.child", {}, make("span.name", {}, name), value),
    ),
    ...(shown.more ? [make("div.child.type", {}, `${shown.more.toLocaleString()} more`)] : []),
  );
  card.hidden = false;
  const { top, bottom } = code.getBoundingClientRect();
  const fitsBelow = bottom + card.offsetHeight + 8 < innerHeight;
  card.style.top = `${fitsBelow ? bottom + 4 : top - card.offsetHeight - 4}px`;
  card.style.left = `${Math.max(Math.min(x - 12, innerWidth - card.offsetWidth - 8), 8)}px`;
}

/**
 * Which character is there, counted as Python counts them, or -1.
 * @param {Element} code
 * @param {number} x
 */
function columnAt(code, x) {
  const texts = document.createTreeWalker(code, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  let column = 0;
  for (let node = texts.nextNode(); node; node = texts.nextNode()) {
    let offset = 0;
    for (const character of node.nodeValue ?? "") {
      range.setStart(node, offset);
      range.setEnd(node, (offset += character.length));
      if (x < range.getBoundingClientRect().right) return column;
      column += 1;
    }
  }
  return -1;
}
