import { element, input, make, setText } from "../dom.js";
import { hint, onView, tell } from "../editor.js";
import { List, rowButton, traceTick, twig } from "../list.js";

/**
 * @typedef {import("../list.js").Row & {
 *   name: string, type: string, script: string, path: string, chosen: boolean, self: boolean,
 *   traced: boolean,
 * }} NodeRow
 * @typedef {{exists: boolean, filter: string, count: number, omitted: number, waiting: string | false}} Scene
 */

const filter = input("#scene header input");
/** @type {string | number | null} */
let lit = null;

/** @type {List<NodeRow>} */
const list = new List("scene", {
  paint: (row) =>
    make(
      `div.${row.chosen ? "chosen" : ""}`,
      {},
      twig(row),
      make("span.name", {}, row.name),
      row.self && make("span.tag", { title: "The chosen frame's self" }, "self"),
      make("span.type", {}, row.type),
      row.script && rowButton("script", "script", `Open ${row.script} (Shift+Enter)`),
      row.script && traceTick(row.traced),
    ),
  keys: { "Shift+Enter": "script", " ": "trace" },
  actions: {
    click: (row) => tell("inspector.choose", { node: row.key }),
    trace: (row) => row.script && tell("trace.tick_node", { node: row.key, on: !row.traced }),
    script: (row) => row.path && tell("source.open", { path: row.path }),
  },
});

list.leadFrom(filter);
filter.oninput = () => tell("scene.filter", { text: filter.value });
list.box.addEventListener("pointerover", (event) => light(list.rowAt(event.target)));
list.box.addEventListener("keyup", () => light(list.current));
for (const type of ["pointerleave", "blur"])
  list.box.addEventListener(type, () => light(undefined));

onView("scene", (/** @type {Scene} */ view) => {
  element("#scene").hidden = element("#inspector").hidden = !view.exists;
  const omitted = view.omitted ? `, ${view.omitted.toLocaleString()} left out` : "";
  element("#scene small").textContent = view.count ? view.count.toLocaleString() + omitted : "";
  const notice = element("#scene .notice");
  notice.hidden = !view.waiting;
  notice.textContent = `Waiting for main, which is ${view.waiting === "native" ? "in native code" : "busy"}.`;
  setText(filter, view.filter);
  list.placeholder = view.count
    ? "No node matches the filter."
    : view.waiting
      ? ""
      : "Shown while the program runs.";
});

/** @param {NodeRow | undefined} row */
function light(row) {
  if (lit !== (row?.key ?? null)) hint("viewport.light", { node: (lit = row?.key ?? null) });
}
