import { button, element, fill, input, make, onAdd, setPressed, setText } from "../dom.js";
import { hint, onView, tell } from "../editor.js";
import { icon } from "../icons.js";
import { describeKey } from "../keys.js";
import { List } from "../list.js";
import { exportFrom, showSpot, spotCell, threadLabel } from "../places.js";
import { showTimeline } from "./timeline.js";

/**
 * @typedef {{
 *   key: number, kind: string, time: string, frame: number, thread: number, name: string,
 *   indent: number, text: string, node: string | null, chosen: boolean,
 *   where: import("../places.js").Spot | null,
 * }} Entry
 * @typedef {{path: string, name: string, found: boolean}} Ticked
 * @typedef {{
 *   form: "list" | "timeline", filter: string, clears: boolean, scripts: Ticked[], nodes: Ticked[],
 *   count: number, version: number, start: number, end: number, lost: number, forgotten: number,
 * }} Trace
 */

const DEEPEST_INDENT = 16;

const filter = input("#trace header input");
const adder = input("#trace .adder input");
const observed = element("#observed");
const forms = [button("#trace [name=timeline]"), button("#trace [name=list]")];

/** @type {List<Entry>} */
const list = new List("trace", {
  followsEnd: true,
  margin: 10,
  paint: (row) =>
    make(
      `div.${row.chosen ? "chosen" : ""}`,
      { "data-kind": row.kind },
      make("span.time", {}, row.time),
      make("span.frame", {}, `${row.frame}`),
      make("span.who", { title: row.name }, ...threadLabel({ number: row.thread, name: row.name })),
      make(
        "span.text",
        { title: row.text },
        "  ".repeat(Math.min(row.indent, DEEPEST_INDENT)) + row.text,
        row.node && make("span.tag", {}, row.node),
      ),
      spotCell(row.where, "click"),
    ),
  moved: (index) => hint("trace.go_to_row", { index }),
  actions: {
    click: (row) => {
      tell("trace.choose", { position: row.key });
      showSpot(row.where);
    },
  },
});
describeKey("Space", "On a file or a node: trace it");

list.leadFrom(filter);
filter.oninput = () => tell("trace.filter", { text: filter.value });
for (const each of forms) each.onclick = () => tell("trace.show_as", { form: each.name });
button("#trace [data-icon=clear]").onclick = () => tell("trace.clear");
button("#trace [data-icon=save]").onclick = () => exportFrom("trace.export");
input("#clears").onchange = () => tell("trace.clear_on_start", { on: input("#clears").checked });
onAdd(adder, (text) => tell("trace.add", { text }));
observed.addEventListener("click", (event) => {
  const { script, node } = /** @type {Element} */ (event.target).closest("button")?.dataset ?? {};
  if (script) tell("trace.tick_script", { path: script, on: false });
  else if (node) tell("trace.drop_node", { path: node });
});

onView("trace", (/** @type {Trace} */ view) => {
  const isTimeline = view.form === "timeline";
  element("#trace").dataset.form = view.form;
  // With nothing to draw, the empty list says what to do.
  element("#timeline").hidden = !(isTimeline && view.count);
  list.box.hidden = !element("#timeline").hidden;
  for (const each of forms) setPressed(each, each.name === view.form);
  setText(filter, view.filter);
  input("#clears").checked = view.clears;
  fill(observed, [
    ...view.scripts.map((each) => paintTicked(each, "script")),
    ...view.nodes.map((each) => paintTicked(each, "node")),
  ]);
  const isOn = view.scripts.length + view.nodes.length > 0;
  adder.placeholder = isOn ? "Add…" : "Trace a script, or a node by its path";
  const missing = [
    view.lost && `${view.lost.toLocaleString()} lost`,
    view.forgotten && `${view.forgotten.toLocaleString()} earlier are gone`,
  ];
  const note = element("#trace .bar small");
  note.textContent = note.title = missing.filter(Boolean).join(", ");
  list.placeholder = view.count
    ? "No entry matches the filter."
    : isOn
      ? "What is ticked has not run yet."
      : "Tick a script under Files, or an instance in the scene, to record its calls, lines, writes and waits.";
  showTimeline(view);
});

/**
 * @param {Ticked} ticked
 * @param {"script" | "node"} kind
 */
function paintTicked({ path, name, found }, kind) {
  const absence = kind === "node" ? " It is not in the scene now." : " No such script has run yet.";
  return make(
    `button.${found ? "" : "absent"}`,
    { [`data-${kind}`]: path, title: `Stop tracing ${name}.${found ? "" : absence}` },
    make("span", {}, name.split("/").at(-1)),
    icon("close"),
  );
}
