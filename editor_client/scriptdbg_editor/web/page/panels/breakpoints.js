import { button, element, input, make, onEnter } from "../dom.js";
import { onView, tell } from "../editor.js";
import { describeKey } from "../keys.js";
import { List, rowButton } from "../list.js";
import { editBreakpoint } from "./breakpoint_form.js";

/**
 * @typedef {object} Breakpoint
 * @property {number} key
 * @property {string} state
 * @property {string} title
 * @property {string | null} path
 * @property {number} line
 * @property {string} code
 * @property {string} terms
 * @property {string} tooltip
 * @property {number} hits
 * @property {boolean} enabled
 * @property {string | null} condition
 * @property {string | null} hit_condition
 * @property {string | null} log
 * @property {number | null} thread
 * @property {number | null} node
 */

const box = input("#breakpoints header input");

/** @type {List<Breakpoint>} */
const list = new List("breakpoints", {
  paint: (row) =>
    make(
      "div",
      { title: row.tooltip },
      make(
        "span.switch",
        {
          "data-act": "enable",
          role: "checkbox",
          "aria-checked": `${row.enabled}`,
          "aria-label": "Enabled",
        },
        paintDot(row),
      ),
      make("span.name", {}, row.title),
      make("span.place", {}, row.terms || row.code),
      row.hits > 0 && make("span.tag", {}, `×${row.hits}`),
      rowButton("dblclick", "edit", "Edit (F2)"),
      rowButton("remove", "close", "Remove (Delete)"),
    ),
  keys: { " ": "enable", F2: "dblclick", Delete: "remove" },
  actions: {
    click: (row) => row.path && tell("source.open", { path: row.path, line: row.line }),
    dblclick: (row) => editBreakpoint(row),
    enable: (row) => tell("breakpoints.enable", { id: row.key, enabled: !row.enabled }),
    remove: (row) => tell("breakpoints.remove", { id: row.key }),
  },
});
list.placeholder = "Click beside a line to add one.";
describeKey("Space, F2, Delete", "On a breakpoint: enable, edit, remove");

button("#breakpoints [data-icon=clear]").onclick = () => tell("breakpoints.clear");
button("#breakpoints .notice button").onclick = () => tell("breakpoints.restore");
onEnter(box, async (text) => (await tell("breakpoints.add", { text })) && (box.value = ""));

onView("breakpoints", (/** @type {{cleared: number}} */ view) => {
  element("#breakpoints .notice").hidden = !view.cleared;
  element("#breakpoints .notice span").textContent = `${view.cleared} removed.`;
});

/** @param {Breakpoint} breakpoint */
export function paintDot(breakpoint) {
  const kind = breakpoint.log ? "log" : breakpoint.terms ? "limited" : "";
  return make(`span.dot.${kind}`, { "data-state": breakpoint.state });
}
