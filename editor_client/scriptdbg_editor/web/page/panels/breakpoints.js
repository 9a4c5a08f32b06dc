import { button, element, input, make, onAdd } from "../dom.js";
import { onView, tell } from "../editor.js";
import { icon } from "../icons.js";
import { describeKey } from "../keys.js";
import { uncover } from "../layout.js";
import { List, rowButton } from "../list.js";
import { editBreakpoint } from "./breakpoint_form.js";
import { editWatchpoint, newWatchpoint } from "./watchpoint_form.js";

/**
 * @typedef {object} Breakpoint
 * @property {number} key
 * @property {string} state
 * @property {string} title
 * @property {string | null} path
 * @property {number} line
 * @property {string | null} anchor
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

/** @typedef {Breakpoint | import("./watchpoint_form.js").Watchpoint} Point */

/** @type {List<Point>} */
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
        "watchpoint" in row
          ? make("span.eye", { "data-state": row.state }, icon("watch"))
          : paintDot(row),
      ),
      make("span.name", {}, row.title),
      make("span.place", {}, "watchpoint" in row ? row.terms : row.terms || row.code),
      "message" in row &&
        row.message &&
        row.state !== "pending" &&
        make("span.caveat", { title: row.message }, icon("warning")),
      row.hits > 0 && make("span.tag", {}, `×${row.hits}`),
      rowButton("dblclick", "edit", "Edit (F2)"),
      rowButton("remove", "close", "Remove (Delete)"),
    ),
  keys: { " ": "enable", F2: "dblclick", Delete: "remove" },
  actions: {
    click: (row) =>
      "watchpoint" in row
        ? uncover("watchlog")
        : row.path && tell("source.open", { path: row.path, line: row.line, anchor: row.anchor }),
    dblclick: (row) => ("watchpoint" in row ? editWatchpoint(row) : editBreakpoint(row)),
    enable: (row) => change(row, "enable", { enabled: !row.enabled }),
    remove: (row) => change(row, "remove"),
  },
});
list.placeholder = "Click beside a line, or on a node, to add one.";
describeKey("Space, F2, Delete", "On a breakpoint or watchpoint: enable, edit, remove");

button("#breakpoints [data-icon=clear]").onclick = () => tell("breakpoints.clear");
button("#breakpoints .notice button").onclick = () => tell("breakpoints.restore");
button("#add-watchpoint").onclick = () => newWatchpoint();
onAdd(box, (text) => tell("breakpoints.add", { text }));

onView("breakpoints", (/** @type {{cleared: number}} */ view) => {
  element("#breakpoints .notice").hidden = !view.cleared;
  element("#breakpoints .notice span").textContent = `${view.cleared} removed.`;
});

/**
 * @param {Point} row
 * @param {string} command
 */
function change(row, command, given = {}) {
  return "watchpoint" in row
    ? tell(`watchpoints.${command}`, { id: row.watchpoint, ...given })
    : tell(`breakpoints.${command}`, { id: row.key, ...given });
}

/** @param {Breakpoint} breakpoint */
export function paintDot(breakpoint) {
  const kind = breakpoint.log ? "log" : breakpoint.terms ? "limited" : "";
  return make(`span.dot.${kind}`, { "data-state": breakpoint.state });
}
