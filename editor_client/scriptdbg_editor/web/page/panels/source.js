import { button, element, input, make, onEnter } from "../dom.js";
import { ask, complain, onView, tell } from "../editor.js";
import { bindKey } from "../keys.js";
import { enter } from "../layout.js";
import { List } from "../list.js";
import { editBreakpoint } from "./breakpoint_form.js";
import { paintDot } from "./breakpoints.js";
import { hideHover, showValuesOnHover } from "./hover.js";

/**
 * @typedef {{number: number, name: string, state: string, waits: string | null}} Marker
 * @typedef {{
 *   key: number, pieces: [kind: string, text: string][], current?: "top" | "caller", fault?: string,
 *   breakpoint?: import("./breakpoints.js").Breakpoint, threads?: Marker[], more?: number,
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
    thread: (_, event) => {
      const marker = /** @type {Element} */ (event.target).closest(".marker");
      tell("stack.choose", { number: Number(marker?.getAttribute("data-number")) });
    },
    contextmenu: (row, event) => {
      if (!(/** @type {Element} */ (event.target).closest(".gutter"))) return;
      event.preventDefault();
      edit(row);
    },
  },
});

bindKey(
  "F9",
  "Toggle a breakpoint on the cursor's line",
  () => path && tell("breakpoints.toggle", { path, line: list.cursor + 1 }),
);
bindKey(
  "Shift+F9",
  "Edit that breakpoint, as a right click in the gutter does",
  () => list.current && edit(list.current),
);
bindKey(
  "Ctrl+F10",
  "Run to the cursor's line",
  () => path && tell("controls.run_to", { path, line: list.cursor + 1 }),
);
bindKey("Ctrl+F", "Find in this file, or go to :LINE", () => enter("source", "input"));
showValuesOnHover(list);

button("#instances").onclick = () => tell("inspector.choose_instance", { path });
finder.oninput = () => finder.classList.remove("wrong");
onEnter(finder, async (text, event) => {
  const line = await ask("source.find", {
    text,
    after: list.cursor + 1,
    backwards: event.shiftKey,
  }).catch(complain);
  finder.classList.toggle("wrong", line === null);
  if (text.startsWith(":") && line) list.box.focus();
});
finder.addEventListener("keydown", (event) => event.key === "Escape" && list.box.focus());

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
    row.threads &&
      make(
        "span.markers",
        {},
        ...row.threads.map((each, _, all) => paintMarker(each, all.length === 1)),
        !!row.more && make("span.marker", {}, `+${row.more}`),
      ),
  );
}

/**
 * @param {Marker} thread
 * @param {boolean} isAlone Several names would cover the code.
 */
function paintMarker({ number, name, state, waits }, isAlone) {
  const title = `Thread ${number}, ${name}: ${state}${waits ? `, waits for ${waits}` : ""}`;
  return make(
    `span.marker.state.${state}`,
    { "data-act": "thread", "data-number": number, title },
    `${number}`,
    isAlone && make("span.who", {}, ` ${name}`),
  );
}
