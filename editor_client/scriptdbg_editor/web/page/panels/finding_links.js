// The buttons of a finding. They carry where they lead, since painting in place keeps no handlers.

import { make } from "../dom.js";
import { threadLabel } from "../places.js";

/** @param {import("../places.js").Spot} spot */
export function spotLink(spot, lead = "") {
  return make(
    "button.spot",
    {
      "data-path": spot.path,
      "data-line": spot.line,
      title: `${lead}${spot.place}, in ${spot.function}`,
    },
    make("span.link.keeps-end", {}, make("bdi", {}, spot.place)),
  );
}

/** @param {import("../places.js").Who} who */
export function threadLink(who) {
  const title = `Thread ${who.number} (${who.name})${who.live ? ": show its stack" : " has ended"}`;
  return make(
    "button.who",
    { "data-thread": who.number, "data-live": who.live, title },
    make("span", {}, ...threadLabel(who)),
  );
}
