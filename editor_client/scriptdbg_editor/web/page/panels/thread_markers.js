// The other threads that are at a line or a node.

import { make } from "../dom.js";
import { tell } from "../editor.js";

/**
 * @typedef {{number: number, name: string, state: string, waits: string | null}} Marker
 * @typedef {{threads?: Marker[], more?: number}} Marked
 */

/** @param {Marked} marked */
export function paintMarkers({ threads, more }) {
  return (
    threads &&
    make(
      "span.markers",
      {},
      ...threads.map((each) => paintMarker(each, threads.length === 1)),
      !!more && make("span.marker", {}, `+${more}`),
    )
  );
}

/** Show the thread whose marker was clicked. */
export function chooseMarked(/** @type {Event} */ event) {
  const marker = /** @type {Element} */ (event.target).closest("[data-number]");
  if (marker) tell("stack.choose", { number: Number(marker.getAttribute("data-number")) });
}

/**
 * @param {Marker} thread
 * @param {boolean} isAlone Several names would cover the code.
 */
function paintMarker({ number, name, state, waits }, isAlone) {
  const title = `Thread ${number}, ${name}: ${state}${waits ? `, waits for ${waits}` : ""}`;
  return make(
    `span.marker.state.${state}`,
    { "data-act": "thread", "data-number": number, title },
    `${number}`,
    isAlone && make("span.who", {}, ` ${name}`),
  );
}
