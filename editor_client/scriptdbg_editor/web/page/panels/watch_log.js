import { button, element, find, input, make, onAdd, setOptions, setText } from "../dom.js";
import { onView, tell } from "../editor.js";
import { describeKey } from "../keys.js";
import { List } from "../list.js";
import { exportFrom, showSpot, spotCell, threadLabel } from "../places.js";

/**
 * @typedef {import("../places.js").Spot | null} Spot
 * @typedef {{
 *   key: number | string, lost?: number, frame: number, opens: boolean, thread: number, name: string,
 *   watchpoint: number, target: string, object: string | null, access: string, old: string | null,
 *   new: string | null, label: string | null, where: Spot, caller: Spot,
 * }} Hit
 * @typedef {{
 *   frame: number | null, watchpoint: number | null, targets: [number, string][], count: number,
 *   lost: number, labels: boolean, paused: boolean,
 * }} WatchLog
 */

const picker = find("#watchlog select", HTMLSelectElement);
const frame = input("#log-frame");
const adder = input("#watchlog .adder input");
/** @type {Pick<WatchLog, "frame" | "watchpoint">} */
let filter = { frame: null, watchpoint: null };

/** @type {List<Hit>} */
const list = new List("watchlog", {
  followsEnd: true,
  margin: 10,
  paint: (row) =>
    row.lost
      ? make(
          "div.gap",
          {},
          `${row.lost.toLocaleString()} hits left the program's ring before they could be read`,
        )
      : paintHit(row),
  keys: { "Shift+Enter": "caller", f: "frame", "[": "earlier", "]": "later" },
  actions: {
    click: (row) => showSpot(row.where),
    caller: (row) => showSpot(row.caller),
    frame: (row) => !row.lost && narrow({ frame: filter.frame === null ? row.frame : null }),
    earlier: () => step(false),
    later: () => step(true),
  },
});
describeKey(
  "Shift+Enter, F, [, ]",
  "In the watch log: the caller, this frame alone, the one before or after",
);

picker.onchange = () => narrow({ watchpoint: picker.value ? Number(picker.value) : null });
frame.oninput = () => {
  const isNumber = /^\d{0,15}$/.test(frame.value);
  frame.classList.toggle("wrong", !isNumber);
  if (isNumber) narrow({ frame: frame.value ? Number(frame.value) : null });
};
frame.onblur = () => frame.classList.remove("wrong");
button("#watchlog [data-icon=back]").onclick = () => step(false);
button("#watchlog [data-icon=fold]").onclick = () => step(true);
button("#watchlog [data-icon=clear]").onclick = () => tell("watchlog.clear");
button("#watchlog [data-icon=save]").onclick = () => exportFrom("watchlog.export");
onAdd(adder, (target) => tell("watchpoints.add", { target, logs: true }));

onView("watchlog", (/** @type {WatchLog} */ view) => {
  filter = { frame: view.frame, watchpoint: view.watchpoint };
  setOptions(picker, [["", "All watchpoints"], ...view.targets], view.watchpoint);
  setText(frame, `${view.frame ?? ""}`);
  element("#watchlog").classList.toggle("labelled", view.labels);
  Object.assign(element("#watchlog small"), {
    textContent: view.lost ? `${view.lost.toLocaleString()} hits are lost` : "",
    title: "The log keeps only the latest hits",
  });
  adder.placeholder = view.paused
    ? "Log the writes to Class.member, or to a place in this frame"
    : "Log the writes to Class.member";
  list.placeholder = view.count
    ? "No hit matches the filter."
    : "Each hit of a watchpoint is logged here. Add one below, or with the eye beside a variable.";
});

/** @param {Partial<typeof filter>} change */
function narrow(change) {
  tell("watchlog.filter", { ...filter, ...change });
}

/** @param {boolean} forwards */
function step(forwards) {
  tell("watchlog.step_frame", { forwards });
}

/** @param {Hit} row */
function paintHit(row) {
  const isRead = row.access === "read";
  const before = isRead ? "read" : row.old;
  return make(
    `div.${row.opens ? "opens" : ""}`,
    {},
    make(
      "span.frame",
      { "data-act": "frame", title: "Show this frame alone, or all again (F)" },
      `${row.frame}`,
    ),
    make("span.who", { title: row.name }, ...threadLabel({ number: row.thread, name: row.name })),
    make(
      "span.target",
      { title: [row.target, row.object].filter(Boolean).join(" of ") },
      row.target,
      row.object && make("small", {}, ` ${row.object}`),
    ),
    make(
      "span.change",
      { title: isRead ? row.new : `${row.old ?? ""} → ${row.new ?? ""}` },
      make("span.old", {}, before),
      !isRead && make("i", {}, "→"),
      make("span.new", {}, row.new),
    ),
    spotCell(row.where, "click"),
    spotCell(row.caller, "caller"),
    make("span.label", { title: row.label }, row.label && make("span.tag", {}, row.label)),
  );
}
