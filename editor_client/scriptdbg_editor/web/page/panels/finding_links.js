// The links of a finding. They carry where they lead, since painting in place keeps no handlers.

import { make } from "../dom.js";
import { threadLabel } from "../places.js";

/**
 * @typedef {import("../places.js").Spot} Spot
 * @typedef {import("../places.js").Who} Who
 */

export const toSpot = (/** @type {Spot} */ spot) => ({
  "data-path": spot.path,
  "data-line": spot.line,
  "data-anchor": spot.anchor,
});
export const toThread = (/** @type {Who} */ who) => ({
  "data-thread": who.number,
  "data-live": who.live,
});

/** @param {Spot} spot */
export function spotLink(spot, lead = "") {
  return make(
    "button.spot",
    { ...toSpot(spot), title: `${lead}${spot.place}, in ${spot.function}` },
    make("span.link.keeps-end", {}, make("bdi", {}, spot.place)),
  );
}

/** @param {Who} who */
export function threadLink(who) {
  const title = `Thread ${who.number} (${who.name})${who.live ? ": show its stack" : " has ended"}`;
  return make("button.who", { ...toThread(who), title }, make("span", {}, ...threadLabel(who)));
}
