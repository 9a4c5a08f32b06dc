import { element, make } from "../dom.js";
import { onView } from "../editor.js";
import { List } from "../list.js";
import { showSpot, showThread, spotCell, threadLabel } from "../places.js";

/**
 * @typedef {import("../places.js").Who} Who
 * @typedef {{
 *   key: number, thread: Who, leads: boolean, waits: boolean, lock: string, holders: string,
 *   time?: string, where: import("../places.js").Spot | null,
 * }} LockRow
 */

/** @type {List<LockRow>} */
const list = new List("locks", {
  paint: (row) =>
    make(
      `div.${row.leads ? "opens" : ""}.${row.holders ? "contended" : ""}`,
      {},
      make(
        "span.who",
        { "data-act": "thread", title: row.thread.name },
        ...(row.leads ? threadLabel(row.thread) : []),
      ),
      make("span.verb", {}, row.waits ? "waits for" : "holds"),
      make(
        "span.lock",
        { title: `${row.lock} ${row.holders}` },
        row.lock,
        make("span.holders", {}, ` ${row.holders}`),
      ),
      make("span.time", {}, row.time),
      spotCell(row.where, "click"),
    ),
  keys: { "Shift+Enter": "thread" },
  actions: {
    click: (row) => showSpot(row.where),
    thread: (row) => row.thread.live && showThread(row.thread.number),
  },
});

onView("locks", (/** @type {{note: string | null, live: boolean}} */ view) => {
  Object.assign(element("#locks .note"), { hidden: !view.note, textContent: view.note });
  list.placeholder = view.live
    ? "No thread holds a lock, or waits."
    : "Shown while the program runs.";
});
