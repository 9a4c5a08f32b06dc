import { button, element, input, make, onEnter } from "../dom.js";
import { ask, complain, onView, tell } from "../editor.js";
import { bindKey } from "../keys.js";
import { enter } from "../layout.js";
import { List } from "../list.js";
import { editBreakpoint } from "./breakpoint_form.js";
import { paintDot } from "./breakpoints.js";
import { diagramCursor, diagramPlace, editAtCursor, isDrawn } from "./diagram.js";
import { hideHover, showValuesOnHover } from "./hover.js";
import { chooseMarked, paintMarkers } from "./thread_markers.js";

/**
 * @typedef {import("./thread_markers.js").Marked & {
 *   key: number, pieces: [kind: string, text: string][], current?: "top" | "caller", fault?: string,
 *   breakpoint?: import("./breakpoints.js").Breakpoint,
 * }} Line
 * @typedef {{
 *   path: string | null, name: string | null, problem?: string | null, changed?: boolean,
 *   width?: number, instances?: number, total: number,
 * }} Source
 */

const WELCOME = "Pick a running program at the top left. To make one, run `scriptdbg run FILE`.";

const finder = input("#source header input");
/** @type {string | null} */
let path = null;

/** @type {List<Line>} */
const list = new List("source", {
  keepsCursor: true,
  paint: paintLine,
  margin: 50,
  actions: {
    toggle: (row) => tell("breakpoints.toggle", { path, line: row.key }),
    thread: (_, event) => chooseMarked(event),
    contextmenu: (row, event) => {
      if (!(/** @type {Element} */ (event.target).closest(".gutter"))) return;
      event.preventDefault();
      edit(row);
    },
  },
});

bindKey("F9", "Toggle a breakpoint on the cursor's line or node", () =>
  atCursor("breakpoints.toggle"),
);
bindKey("Shift+F9", "Edit that breakpoint, as a right click on it does", () =>
  isDrawn() ? editAtCursor() : list.current && edit(list.current),
);
bindKey("Ctrl+F10", "Run to the cursor's line or node", () => atCursor("controls.run_to"));
bindKey("Ctrl+F", "Find in this file, or go to :LINE", () => enter("source", "input"));
showValuesOnHover(list);

button("#instances").onclick = () => tell("inspector.choose_instance", { path });
finder.oninput = () => finder.classList.remove("wrong");
onEnter(finder, async (text, event) => {
  const line = await ask(isDrawn() ? "diagram.find" : "source.find", {
    text,
    after: isDrawn() ? diagramCursor() : list.cursor + 1,
    backwards: event.shiftKey,
  }).catch(complain);
  finder.classList.toggle("wrong", line === null);
  if (text.startsWith(isDrawn() ? "#" : ":") && line) enter("source");
});
finder.addEventListener("keydown", (event) => event.key === "Escape" && enter("source"));

onView("source", (/** @type {Source} */ view, reveal) => {
  if (view.path !== path || reveal !== null) hideHover();
  if (view.path !== path) list.box.scrollLeft = 0;
  path = view.path;
  Object.assign(element("#source strong"), { textContent: view.name, title: path ?? "" });
  element("#source .notice").hidden = !view.changed;
  const count = view.instances ?? 0;
  Object.assign(button("#instances"), {
    hidden: !count,
    textContent: `${count} ${count === 1 ? "node" : "nodes"}`,
  });
  list.box.style.setProperty("--columns", `${view.width ?? 0}`);
  list.box.style.setProperty("--digits", `${Math.max(`${view.total}`.length, 2)}`);
  list.placeholder = view.problem ? `Cannot show this file: ${view.problem}` : path ? "" : WELCOME;
});

onView("diagram", () => (finder.placeholder = isDrawn() ? "Find, or #node" : "Find, or :line"));

function atCursor(/** @type {string} */ command) {
  const place = isDrawn() ? diagramPlace() : path && { path, line: list.cursor + 1 };
  return place && tell(command, place);
}

/** @param {Line} row */
function edit(row) {
  editBreakpoint(
    row.breakpoint ?? {
      path,
      line: row.key,
      title: `${element("#source strong").textContent}:${row.key}`,
    },
  );
}

/** @param {Line} row */
function paintLine(row) {
  const { breakpoint } = row;
  const tooltip =
    breakpoint?.tooltip ?? "Click for a breakpoint, or right-click for one with a condition";
  return make(
    row.fault ? "div.faulty" : "div",
    { "data-line": row.key, "data-current": row.current },
    make(
      "span.gutter",
      { "data-act": "toggle", title: tooltip },
      breakpoint ? paintDot(breakpoint) : make("span.dot"),
      `${row.key}`,
    ),
    make(
      "code",
      {},
      ...row.pieces.map(([kind, text]) => (kind ? make(`span.${kind}`, {}, text) : text)),
    ),
    row.fault && make("span.fault", { title: row.fault }, row.fault),
    paintMarkers(row),
  );
}
