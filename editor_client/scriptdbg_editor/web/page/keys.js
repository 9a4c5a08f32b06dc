// The keys that work anywhere on the page, and the sheet that lists them.

import { button, find, make } from "./dom.js";

/** @type {Map<string, (isHeld: boolean) => unknown>} */
const actions = new Map();
/** @type {Set<string>} Those whose command is under way. A held key must not run ahead of it. */
const busy = new Set();
const sheet = find("#keys", HTMLDialogElement);

/**
 * @param {string} keys As in `Ctrl+Shift+F5`. On a Mac, Command counts as Ctrl.
 * @param {string} meaning
 * @param {(isHeld: boolean) => unknown} action
 */
export function bindKey(keys, meaning, action) {
  actions.set(keys, action);
  if (meaning) describeKey(keys, meaning, "dl");
}

/**
 * @param {string} keys
 * @param {string} meaning
 * @param {string} table Keys that work anywhere come first, and those of one panel last.
 */
export function describeKey(keys, meaning, table = "dl + dl") {
  find(table, HTMLElement, sheet).append(
    make("dt", {}, make("kbd", {}, keys)),
    make("dd", {}, meaning),
  );
}

document.addEventListener("keydown", async (event) => {
  const modifiers = [
    (event.ctrlKey || event.metaKey) && "Ctrl",
    event.altKey && "Alt",
    event.shiftKey && "Shift",
  ];
  const name = /^Digit/.test(event.code) ? event.code.slice(-1) : (event.key ?? "").toUpperCase();
  const keys = [...modifiers, name].filter(Boolean).join("+");
  const action = actions.get(keys);
  // On a Mac, Alt and a digit is how some keyboards type a bracket.
  const isTyping = event.altKey && event.key !== name && event.target instanceof HTMLInputElement;
  if (!action || isTyping) return;
  event.preventDefault();
  if (document.querySelector("dialog[open]") || (event.repeat && busy.has(keys))) return;
  busy.add(keys);
  await action(event.repeat);
  busy.delete(keys);
});

button("#help").onclick = () => sheet.showModal();
sheet.onclick = () => sheet.close();
bindKey("F1", "", () => sheet.showModal());
