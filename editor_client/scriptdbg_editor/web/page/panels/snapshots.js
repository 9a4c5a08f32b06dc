// Taking, listing, saving and opening snapshots, and the tree of what one holds.

import { button, element, fill, find, input, make, setOptions, setText } from "../dom.js";
import { onView, tell } from "../editor.js";
import { describeKey } from "../keys.js";
import { List, rowButton, twig } from "../list.js";
import { exportFrom, showSpot } from "../places.js";
import { onFileChosen, upload } from "../transfer.js";

/**
 * @typedef {{
 *   key: number, file: string | null, program: string, pid: number, taken: string, frame: number,
 *   frames: number, chosen?: boolean, compared?: boolean,
 * }} Kept
 * @typedef {{
 *   live: boolean, taking: {done: number, frames: number} | null, others: Kept[],
 *   compared: number | null, most_bytes: number, total: number,
 * }} Snapshots
 * @typedef {import("../list.js").Row & {
 *   kind: string, name: string, text: string, tag: string, where: import("../places.js").Spot | null,
 * }} Entry
 * @typedef {{of: Kept[], notes: string[], filter: string}} Contents
 */

/** @type {Record<string, string>} So that a change is told by more than its colour. */
const MARKS = { added: "+", removed: "−", changed: "~", unmoved: "=" };

const taker = button("#take");
const frames = input("#take-frames");
const progress = find("#snapshots progress", HTMLProgressElement);
const picker = find("#snapshot select", HTMLSelectElement);
const filter = input("#snapshots [type=search]");
const saver = button("#snapshots [data-icon=save]");
let isTaking = false;
let mostBytes = Infinity;

/** @type {List<Kept>} */
const shelf = new List("snapshots", {
  paint: (row) =>
    make(
      `div.${row.chosen ? "chosen" : ""}`,
      { title: factsOf(row) },
      make("b", {}, `${row.key}`),
      make("span.name", {}, nameOf(row)),
      make("span.place", {}, row.frames > 1 && `${row.frames.toLocaleString()} frames`),
      !row.chosen &&
        rowButton("compare", "compare", "Compare with the chosen one (C)", row.compared),
      rowButton("remove", "close", "Remove (Delete)"),
    ),
  keys: { c: "compare", Delete: "remove" },
  actions: {
    click: (row) => tell("snapshots.choose", { number: row.key }),
    compare: (row) =>
      row.chosen || tell("snapshots.compare", { number: row.compared ? null : row.key }),
    remove: (row) => tell("snapshots.remove", { number: row.key }),
  },
});
describeKey("C, Delete", "On a snapshot: compare it with the chosen one, remove it");

/** @type {List<Entry>} */
const tree = new List("snapshot", {
  paint: (row) =>
    make(
      `div.${row.where ? "leads" : ""}`,
      { "data-kind": row.kind },
      twig(row),
      row.kind in MARKS &&
        make("span.mark", { role: "img", "aria-label": row.kind }, MARKS[row.kind]),
      make("span.name", { title: row.name }, row.name),
      row.text && make("span.text", { title: row.text }, row.text),
      row.tag && make("span.tag", {}, row.tag),
      row.where &&
        make(
          "span.link.keeps-end",
          { title: `${row.where.function}  ${row.where.place}`.trim() },
          make("bdi", {}, row.where.place),
        ),
    ),
  actions: {
    click: (row) =>
      row.where
        ? showSpot(row.where)
        : row.open !== null && tell("snapshot.unfold", { key: row.key, open: !row.open }),
  },
});

const take = () => tell("snapshots.take", { frames: frames.value });
taker.onclick = () => (isTaking ? tell("snapshots.cancel") : take());
frames.addEventListener("keydown", (event) => event.key === "Enter" && take());
picker.onchange = () =>
  tell("snapshots.compare", { number: picker.value ? Number(picker.value) : null });
tree.leadFrom(filter);
filter.oninput = () => tell("snapshot.filter", { text: filter.value });
saver.onclick = () => exportFrom("snapshots.export");
onFileChosen(button("#snapshots [data-icon=open]"), input("#snapshots [type=file]"), openFile);

onView("snapshots", (/** @type {Snapshots} */ view) => {
  const { taking } = view;
  [isTaking, mostBytes] = [taking !== null, view.most_bytes];
  find("span", HTMLElement, taker).textContent = taking ? "Cancel" : "Take";
  taker.disabled = !view.live && !taking;
  saver.disabled = filter.disabled = !view.total;
  progress.hidden = !taking;
  if (taking?.done) progress.value = taking.done / taking.frames;
  else progress.removeAttribute("value");
  element("#snapshots small").textContent =
    taking && taking.frames > 1
      ? `${taking.done.toLocaleString()} of ${taking.frames.toLocaleString()}`
      : "";
  /** @type {[number, string][]} */
  const others = view.others.map((each) => [each.key, `With ${each.key}, ${nameOf(each)}`]);
  setOptions(
    picker,
    [["", view.compared ? "Do not compare" : "Compare…"], ...others],
    view.compared,
  );
  picker.disabled = !others.length;
  element("#snapshot").hidden = !view.total;
  shelf.placeholder = view.live
    ? "Take a snapshot to keep every thread's stack, the scene, and what the program's takers write. The program runs on. Or open a saved one."
    : "Start the program (F5) to take a snapshot, or open a saved one.";
});

onView("snapshot", (/** @type {Contents} */ view) => {
  const [first, second] = view.of;
  const title = element("#snapshot h3");
  title.textContent = second
    ? `From ${first.key} (${momentOf(first)}) to ${second.key} (${momentOf(second)})`
    : first
      ? factsOf(first)
      : "";
  title.title = view.of.map(factsOf).join("\n");
  const notes = element("#snapshot .notice");
  fill(
    notes,
    view.notes.map((each) => make("p", {}, each)),
  );
  notes.hidden = !view.notes.length;
  setText(filter, view.filter);
  tree.placeholder = view.filter.trim()
    ? "Nothing matches the filter."
    : second
      ? ""
      : "It is empty.";
});

async function openFile(/** @type {File} */ file) {
  if (file.size > mostBytes)
    throw new Error(`${file.name} is too large: a snapshot has at most ${mostBytes >> 20} MiB`);
  await upload("snapshot", file.name, file);
}

/** @param {Kept} kept */
function nameOf(kept) {
  return kept.file ?? timeOf(kept);
}

/** @param {Kept} kept */
function momentOf(kept) {
  return kept.frame ? `frame ${kept.frame.toLocaleString()}` : timeOf(kept);
}

/** With its day, unless that is today. A file may have any text there. */
function timeOf(/** @type {Kept} */ { taken }) {
  const time = new Date(taken);
  if (Number.isNaN(time.valueOf())) return taken;
  const isToday = time.toDateString() === new Date().toDateString();
  const dateStyle = isToday ? undefined : "medium";
  return time.toLocaleString([], { dateStyle, timeStyle: "medium", hourCycle: "h23" });
}

/** @param {Kept} kept */
function factsOf(kept) {
  const facts = [
    `${kept.program} at ${timeOf(kept)}`,
    kept.frame && `frame ${kept.frame.toLocaleString()}`,
    kept.frames > 1 && `over ${kept.frames.toLocaleString()} frames`,
    `pid ${kept.pid}`,
  ];
  return facts.filter(Boolean).join(", ");
}
