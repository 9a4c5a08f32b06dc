// The profiler's switches and its table.

import {
  button,
  element,
  fill,
  find,
  input,
  make,
  setOptions,
  setPressed,
  setText,
} from "../dom.js";
import { onView, tell } from "../editor.js";
import { List } from "../list.js";
import { exportFrom, showSpot } from "../places.js";
import { showFlame } from "./flame.js";
import { formatTime } from "./timeline_drawing.js";

/**
 * @typedef {"calls" | "own" | "total" | "waiting"} Figure
 * @typedef {import("./flame_drawing.js").Timed & Record<Figure, number> & {
 *   key: string, bars: Record<Figure, number>,
 * }} Row
 * @typedef {{
 *   sections: boolean, functions: boolean, live: boolean, started: boolean, form: "table" | "flame",
 *   threads: {number: number, name: string, ended: boolean}[], thread: number | null,
 *   sort: string, descending: boolean, filter: string, seconds: number, notes: string[],
 *   zoomed: boolean, version: number,
 * }} Profiler
 */

/** @type {Figure[]} */
const FIGURES = ["calls", "own", "total", "waiting"];
const LEAST_ROUNDED = 1e6;

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const formatCount = (/** @type {number} */ count) =>
  count < LEAST_ROUNDED ? count.toLocaleString() : compact.format(count);

const switches = [input("#profiler [name=sections]"), input("#profiler [name=functions]")];
const forms = [button("#profiler [name=table]"), button("#profiler [name=flame]")];
const titles = [...element("#profiler .titles").querySelectorAll("button")];
const picker = find("#profiler select", HTMLSelectElement);
const filter = input("#profiler [type=search]");
const [resetter, saver] = [
  button("#profiler [data-icon=clear]"),
  button("#profiler [data-icon=save]"),
];

/** @type {List<Row>} */
const list = new List("profiler", {
  margin: 10,
  paint: (row) =>
    make(
      `div.${row.where ? "leads" : ""}`,
      {},
      make(
        "span.what",
        { title: `${row.name}  ${row.where?.place ?? "(a section)"}` },
        make("span.name", {}, row.name),
        row.section && make("span.tag", {}, "section"),
        row.where && make("span.link.keeps-end", {}, make("bdi", {}, row.where.place)),
      ),
      ...FIGURES.map((figure) => paintFigure(row, figure)),
    ),
  actions: { click: (row) => showSpot(row.where) },
});

list.leadFrom(filter);
filter.oninput = () => tell("profiler.filter", { text: filter.value });
for (const each of switches)
  each.onchange = async () => {
    const on = each.checked;
    if (!(await tell("profiler.switch", { name: each.name, on }))) each.checked = !on;
  };
for (const each of forms) each.onclick = () => tell("profiler.show_as", { form: each.name });
for (const each of titles) each.onclick = () => tell("profiler.sort", { column: each.name });
picker.onchange = () =>
  tell("profiler.choose_thread", { thread: picker.value ? Number(picker.value) : null });
resetter.onclick = () => tell("profiler.reset");
saver.onclick = () => exportFrom("profiler.export");

onView("profiler", (/** @type {Profiler} */ view) => {
  const hasTimes = view.threads.length > 0;
  const isFlame = view.form === "flame" && hasTimes;
  [switches[0].checked, switches[1].checked] = [view.sections, view.functions];
  for (const each of forms) setPressed(each, each.name === view.form);
  for (const each of titles) {
    const order = each.name !== view.sort ? "" : view.descending ? "↓" : "↑";
    each.dataset.order = order;
    setPressed(each, Boolean(order));
  }
  /** @type {[number, string][]} */
  const threads = view.threads.map(({ number, name, ended }) => [
    number,
    number ? `${number} ${name}${ended ? " (ended)" : ""}` : name,
  ]);
  setOptions(picker, [["", "All threads"], ...threads], view.thread);
  picker.disabled = resetter.disabled = saver.disabled = !hasTimes;
  setText(filter, view.filter);
  element("#profiler small").textContent = hasTimes ? `over ${formatTime(view.seconds * 1e9)}` : "";
  const notes = element("#profiler .notice");
  fill(
    notes,
    view.notes.map((each) => make("p", {}, each)),
  );
  notes.hidden = !view.notes.length;
  // With nothing to draw, the empty list says what to do.
  element("#profiler .titles").hidden = isFlame || !hasTimes;
  list.box.hidden = isFlame;
  list.placeholder = hasTimes ? "Nothing matches the filter." : whatToDo(view);
  showFlame(isFlame, view.version, view.zoomed, picker.selectedOptions[0].text);
});

/**
 * @param {Row} row
 * @param {Figure} figure
 */
function paintFigure(row, figure) {
  const value = row[figure];
  const isTime = figure !== "calls";
  const text = !value ? "–" : isTime ? formatTime(value) : formatCount(value);
  const detail = isTime ? `${formatTime(value / (row.calls || 1))} a call` : value.toLocaleString();
  const cell = make(
    `span.figure.${figure}`,
    { title: value > 0 && row.calls > 0 && detail },
    make("span.unseen", {}, ` ${figure} `),
    make("span", {}, text),
  );
  cell.style.setProperty("--share", `${row.bars[figure]}`);
  return cell;
}

/** @param {Profiler} view */
function whatToDo({ sections, functions, live, started }) {
  if (!sections && !functions)
    return "Tick Functions to time every script function, or Sections to time those that the program marks.";
  if (!live || !started) return "Start the program (F5). It is timed from its first statement.";
  if (functions) return "No function has been timed yet. Let the program run.";
  return "No section has run yet. Mark one with Live.begin and Live.end in GDScript, or with live.section in Python. Or tick Functions.";
}
