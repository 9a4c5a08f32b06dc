// Places and threads that the program's past names, and going to them.

import { download, HUES, make } from "./dom.js";
import { ask, complain, tell } from "./editor.js";
import { uncover } from "./layout.js";

/**
 * @typedef {{
 *   function: string, place: string, path: string, line: number, anchor?: string | null,
 *   library: boolean,
 * }} Spot
 * @typedef {{number: number, name: string, live?: boolean}} Who
 */

/** @param {Pick<Spot, "path" | "line" | "anchor"> | null | undefined} spot */
export function showSpot(spot) {
  if (!spot) return;
  uncover("source");
  tell("source.open", { path: spot.path, line: spot.line, anchor: spot.anchor });
}

export function showThread(/** @type {number} */ number) {
  uncover("stack");
  tell("stack.choose", { number });
}

/**
 * A list's cell, which loses the function before the file and line.
 * @param {Spot | null} spot
 * @param {string} action
 */
export function spotCell(spot, action) {
  if (!spot) return make("span");
  return make(
    "span.spot",
    { "data-act": action, title: `${spot.function}  ${spot.place}` },
    make("span.function", {}, spot.function),
    make("span.link.keeps-end", {}, make("bdi", {}, spot.place)),
  );
}

/** A thread's number, in the colour that the console gives it, and its name. */
export function threadLabel(/** @type {Who} */ { number, name }) {
  return [make("b", { "data-hue": number % HUES }, `${number}`), ` ${name}`];
}

/** Save the file that a command gives. */
export async function exportFrom(/** @type {string} */ command) {
  /** @type {{name: string, text: string} | false} */
  const file = await ask(command).catch(complain);
  if (file) download(file.name, new Blob([file.text], { type: "application/octet-stream" }));
}
