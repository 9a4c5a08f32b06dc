import { button, element, find, setOptions } from "../dom.js";
import { onView, tell } from "../editor.js";
import { List } from "../list.js";
import { valueHabits } from "../values.js";

/**
 * @typedef {{
 *   node: number | null, title?: string, script?: string, path?: string, count?: number,
 *   instances?: [number, string][], problem?: string | null,
 * }} Inspector
 */

const picker = find("#inspector select", HTMLSelectElement);
const script = button("#inspector .bar .link");
/** @type {Inspector} */
let shown = { node: null };

/** @type {List<import("../values.js").ValueRow>} */
const list = new List(
  "inspector",
  valueHabits(
    () => list,
    () => ({ node: shown.node }),
  ),
);

picker.onchange = () => tell("inspector.choose", { node: Number(picker.value), reveal: true });
script.onclick = () => tell("source.open", { path: shown.path });

onView("inspector", (/** @type {Inspector} */ view) => {
  shown = view;
  element("#inspector small").textContent = view.title ?? "";
  element("#inspector .bar").hidden = !view.script;
  script.textContent = `${view.script}${(view.count ?? 0) > 1 ? ` ×${view.count}` : ""}`;
  setOptions(picker, view.instances ?? [], view.node);
  list.placeholder = view.problem ?? (view.node === null ? "Choose a node." : "");
});
