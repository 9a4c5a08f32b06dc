import {
  button,
  cutInMiddle,
  element,
  fill,
  find,
  input,
  isPressed,
  make,
  paintPlace,
  setPressed,
  setText,
} from "../dom.js";
import { complain, onView, tell } from "../editor.js";
import { describeKey } from "../keys.js";
import { List, rowButton, twig } from "../list.js";
import { showFinding } from "./findings.js";

/**
 * @typedef {import("../list.js").Row & {
 *   kind: "thread" | "group" | "frame", number: number, frame?: number, name: string, state: string,
 *   waits: string | null, main: boolean, frozen: boolean, pinned: boolean,
 *   viewed: boolean, function?: string, place?: string, language: string, library?: boolean,
 *   stuck: {id: number, certain: boolean, headline: string} | null,
 * }} ThreadRow
 * @typedef {{
 *   sort: string, descending: boolean, filter: string, grouped: boolean, mode: string | null,
 *   seeded: boolean, counts: Record<string, number>, widths: Record<string, number>,
 * }} Threads
 */

/** @type {Record<string, string>} */
const MEANINGS = {
  running: "It is running script",
  paused: "It is parked between two statements",
  alert: "It has a reason to stop, and waits for the focus",
  focused: "The stop is about this thread, and steps move it",
  blocked: "It is in a wait that the debugger knows",
  native: "It is in native code, such as C, and may go on at any moment",
};

const SEEDED = "In a seeded run the seed decides which thread runs, so none can be held or freed.";

const filter = input("#threads header input");
const mode = find("#mode", HTMLSelectElement);
const titles = [...element("#threads .titles").querySelectorAll("button")];
const modeTitle = mode.title;
let isSeeded = false;

onView("threads", (/** @type {Threads} */ view) => (isSeeded = view.seeded)); // Before the rows.

/** @type {List<ThreadRow>} */
const list = new List("threads", {
  paint: (row) => (row.kind === "frame" ? paintFrame(row) : paintThread(row)),
  keys: { "Shift+Enter": "dblclick", p: "pin", f: "freeze" },
  actions: {
    click: (row) => tell("stack.choose", { number: row.number, frame: row.frame ?? null }),
    dblclick: (row) => row.kind === "thread" && tell("threads.focus", { number: row.number }),
    finding: (row) => row.stuck && showFinding(row.stuck.id),
    pin: (row) =>
      row.kind === "thread" && tell("threads.pin", { number: row.number, pinned: !row.pinned }),
    freeze: (row) =>
      isSeeded
        ? complain(new Error(SEEDED))
        : row.kind === "thread" &&
          tell("threads.freeze", { number: row.number, frozen: !row.frozen }),
  },
});
describeKey("Shift+Enter, P, F", "On a thread: take the focus, pin, freeze");

list.leadFrom(filter);
filter.oninput = () => tell("threads.filter", { text: filter.value });
mode.onchange = () => tell("threads.set_mode", { mode: mode.value });
button("#group").onclick = () => tell("threads.group", { grouped: !isPressed(button("#group")) });
for (const title of titles) title.onclick = () => tell("threads.sort", { column: title.name });

onView("threads", (/** @type {Threads} */ view) => {
  const counts = Object.entries(view.counts);
  fill(
    element("#threads small"),
    counts.map(([state, count]) => make(`span.state.${state}`, {}, `${count} ${state}`)),
  );
  for (const title of titles)
    title.dataset.order = title.name !== view.sort ? "" : view.descending ? "↓" : "↑";
  for (const [column, width] of Object.entries(view.widths))
    element("#threads").style.setProperty(`--${column}`, `${width}`);
  setText(filter, view.filter);
  setPressed(button("#group"), view.grouped);
  element("#threads").classList.toggle("seeded", isSeeded);
  mode.disabled = view.mode === null || isSeeded;
  mode.title = isSeeded ? SEEDED : modeTitle;
  mode.value = view.mode ?? "barrier";
  list.placeholder = counts.length ? "No thread matches the filter." : "No threads.";
});

/** @param {ThreadRow} row */
function paintThread(row) {
  const isOne = row.kind === "thread";
  return make(
    `div.${row.kind}.${row.viewed ? "chosen" : ""}`,
    {
      "data-state": row.state,
      "data-number": isOne && row.number,
      "data-stuck": row.stuck && (row.stuck.certain ? "certain" : "maybe"),
    },
    make("span.number", {}, twig(row), isOne && `${row.number}`),
    make(
      "span.name",
      { title: row.name },
      cutInMiddle(row.name),
      row.main && make("span.tag", { title: "The main thread" }, "main"),
    ),
    make(`span.state.${row.state}`, { title: MEANINGS[row.state] }, row.state),
    paintWhere(row),
    make("span.language", {}, row.language),
    make(
      "span.waits",
      { title: row.waits },
      row.frozen && make("span.tag.frozen", {}, "frozen"),
      row.stuck &&
        make(
          "span.tag.stuck",
          { "data-act": "finding", title: row.stuck.headline },
          row.stuck.certain ? "stuck" : "stuck?",
        ),
      row.waits,
    ),
    isOne &&
      make(
        "span.tools",
        {},
        rowButton("pin", "pin", "Pin to the top (P)", row.pinned),
        rowButton(
          "freeze",
          "freeze",
          isSeeded ? SEEDED : row.frozen ? "Thaw (F)" : "Freeze (F)",
          row.frozen,
        ),
      ),
  );
}

/** @param {ThreadRow} row */
function paintFrame(row) {
  return make(`div.frame.${row.viewed ? "chosen" : ""}`, {}, paintWhere(row));
}

/** @param {ThreadRow} row */
function paintWhere(row) {
  return make(
    `span.where.${row.library ? "library" : ""}`,
    { title: row.place && `${row.function}  ${row.place}  (${row.language})` },
    make("span.function", {}, row.function),
    paintPlace(row.place),
  );
}
