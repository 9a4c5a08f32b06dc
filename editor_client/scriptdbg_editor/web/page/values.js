// A row that shows a value, for the variables, the watches and the inspector.

import { make } from "./dom.js";
import { tell } from "./editor.js";
import { describeKey } from "./keys.js";
import { rowButton, twig } from "./list.js";
import { newWatchpoint } from "./panels/watchpoint_form.js";

/**
 * @typedef {import("./list.js").Row & {
 *   name: string, value?: string, type?: string, size?: number | null, path?: string | null,
 *   error?: string, changed?: boolean, getter?: boolean, scope?: boolean, range?: boolean,
 *   watchable?: boolean,
 * }} ValueRow
 */

describeKey("W, Shift+W", "On a value: stop when it is written, or watch it with options");
describeKey("L", "On a value: go back to its last write");

const isWritable = (/** @type {ValueRow} */ row) => Boolean(row.path) && row.path !== "self";

/**
 * @param {ValueRow} row
 * @param {import("./dom.js").Child[]} extras
 */
export function paintValue(row, ...extras) {
  const kind = row.scope ? "scope" : row.range ? "range" : "";
  const text = row.error ?? row.value;
  const title = text && text.length > 20 ? text : row.path && "Double-click to set it";
  return make(
    `div.${kind}.${row.changed ? "changed" : ""}`,
    {},
    twig(row),
    make("span.name", {}, row.name),
    row.getter
      ? make("span.value", {}, make("span.link", { "data-act": "getter" }, "run the getter"))
      : make(`span.value.${row.error ? "error" : ""}`, { title }, make("span", {}, text)),
    make("span.type", {}, row.type, row.size ? ` (${row.size.toLocaleString()})` : ""),
    isWritable(row) && rowButton("write", "history", "Go to the last write (L)"),
    row.watchable &&
      rowButton("watch", "watch", "Stop when it is written (W). Right-click for options."),
    ...extras,
  );
}

/**
 * What the user can do with such rows.
 * @param {() => import("./list.js").List<ValueRow>} list
 * @param {() => object} owner More arguments for the command that sets one.
 */
export function valueHabits(list, owner = () => ({})) {
  /** @param {ValueRow} row */
  const edit = (row) => {
    const given = { ...owner(), path: row.path };
    const assign = (/** @type {string} */ expression) =>
      tell(`${list().name}.assign`, { ...given, expression });
    // A preview that was cut, or that stands for an object, is no expression to start from.
    if (row.path)
      list().edit(row, ".value", /…|^</.test(row.value ?? "") ? "" : (row.value ?? ""), assign);
  };
  /** @param {ValueRow} row */
  const fold = (row) => tell(`${list().name}.unfold`, { key: row.key, open: !row.open });
  /** @param {ValueRow} row */
  const getter = (row) => tell(`${list().name}.run_getter`, { key: row.key });
  const place = () => ({ in_frame: true, ...owner() });
  return {
    paint: (/** @type {ValueRow} */ row) => paintValue(row),
    keys: { Enter: "use", F2: "dblclick", l: "write", w: "watch", "Shift+W": "contextmenu" },
    actions: {
      getter,
      write: (/** @type {ValueRow} */ row) =>
        isWritable(row) && tell("controls.go_to_write", { path: row.path, ...owner() }),
      watch: (/** @type {ValueRow} */ row) =>
        row.watchable && tell("watchpoints.add", { target: row.path, ...place() }),
      contextmenu: (/** @type {ValueRow} */ row, /** @type {Event} */ event) => {
        if (!row.watchable) return;
        event.preventDefault();
        newWatchpoint(row.path ?? "", place());
      },
      dblclick: edit,
      click: (/** @type {ValueRow} */ row) => (row.scope || row.range) && fold(row),
      use: (/** @type {ValueRow} */ row) =>
        row.getter ? getter(row) : row.path ? edit(row) : row.open !== null && fold(row),
    },
  };
}
