import { element, make, paintPlace } from "../dom.js";
import { onView, tell } from "../editor.js";
import { List, twig } from "../list.js";

/**
 * @typedef {import("../list.js").Row & {
 *   frame: number, function: string, place: string, language: string, library: boolean,
 *   awaiting: boolean, divides: boolean, chosen: boolean,
 * }} FrameRow
 * @typedef {{
 *   number: number | null, name: string, live: boolean, ready: boolean, reason: string | null,
 * }} Stack
 */

/** @type {Record<string, string>} */
const NO_STACK = {
  seek: "Between two frames, main is in no script. F11 goes to its next statement.",
  end: "The run ends here. Shift+F10 goes back to its last statement.",
};

/** @type {number | null} */
let number = null;

/** @type {List<FrameRow>} */
const list = new List("stack", {
  paint: (row) =>
    make(
      `div.${row.chosen ? "chosen" : ""}.${row.library ? "library" : ""}.${row.divides ? "divides" : ""}`,
      { title: `${row.function}  ${row.place}  (${row.language})` },
      twig(row),
      make("span.function", {}, row.function),
      row.awaiting && make("span.tag", {}, "awaits"),
      paintPlace(row.place),
    ),
  actions: {
    click: (row) =>
      row.open === undefined
        ? tell("stack.choose", { number, frame: row.frame })
        : tell("stack.unfold", { key: row.key, open: !row.open }),
  },
});

onView("stack", (/** @type {Stack} */ view) => {
  number = view.number;
  element("#stack small").textContent = number
    ? `thread ${number}, ${view.name}${view.live ? " · live" : ""}`
    : "";
  const idle = view.ready ? "The program has not started." : "This thread is in no script.";
  list.placeholder = NO_STACK[view.reason ?? ""] ?? (number ? idle : "");
});
