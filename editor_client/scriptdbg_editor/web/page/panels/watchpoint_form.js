// The dialog for a watchpoint's options.

import { button, element, find, input } from "../dom.js";
import { ask } from "../editor.js";

/**
 * @typedef {{
 *   on: string, condition: string | null, hit_condition: string | null, logs: boolean,
 *   message: string | null,
 * }} Options
 * @typedef {Options & {
 *   key: string, watchpoint: number, state: string, title: string, terms: string, tooltip: string,
 *   hits: number, enabled: boolean,
 * }} Watchpoint
 */

const dialog = find("#watchpoint-form", HTMLDialogElement);
const problem = element("#watchpoint-form [role=alert]");
const field = (/** @type {string} */ name) => input(`#watchpoint-form [name=${name}]`);
const access = find("[name=on]", HTMLSelectElement, dialog);

button("#watchpoint-form [type=button]").onclick = () => dialog.close();

/** With no target, the user types one. `place` says where a given one is. */
export function newWatchpoint(target = "", place = {}) {
  open(target, {}, (options) =>
    ask("watchpoints.add", { target: field("target").value, ...place, ...options }),
  );
}

/** @param {Watchpoint} watchpoint */
export function editWatchpoint(watchpoint) {
  open(watchpoint.title, watchpoint, (options) =>
    ask("watchpoints.edit", { id: watchpoint.watchpoint, ...options }),
  );
}

/**
 * @param {string} target
 * @param {Partial<Options>} given
 * @param {(options: object) => Promise<unknown>} save
 */
function open(target, given, save) {
  element("#watchpoint-form h2").textContent = target
    ? `Watchpoint on ${target}`
    : "New watchpoint";
  element("#watchpoint-form .note").textContent = given.message ?? "";
  field("target").value = target;
  field("target").parentElement?.toggleAttribute("hidden", target !== "");
  field("condition").value = given.condition ?? "";
  field("hit_condition").value = given.hit_condition ?? "";
  field("logs").checked = given.logs ?? false;
  access.value = given.on ?? "write";
  problem.textContent = "";
  dialog.onsubmit = (event) => {
    event.preventDefault();
    problem.textContent = "";
    save({
      on: access.value,
      condition: field("condition").value,
      hit_condition: field("hit_condition").value,
      logs: field("logs").checked,
    }).then(
      () => dialog.close(),
      (error) => (problem.textContent = error.message),
    );
  };
  dialog.showModal();
}
