// The counts on the tabs, their keys, and the tab that a stop brings up.

import { element } from "../dom.js";
import { onView } from "../editor.js";
import { bindKey, describeKey } from "../keys.js";
import { enter, raise } from "../layout.js";
import { TABS } from "../tabs.js";

/**
 * @typedef {{
 *   tallies: Record<string, {number: number, tone: string}>,
 *   wanted: {tab: string, stop: number} | null,
 * }} Dock
 */

const compact = new Intl.NumberFormat("en", { notation: "compact" });
/** @type {number | undefined} */
let raisedFor;

TABS.forEach((id, index) => bindKey(`Alt+Shift+${index + 1}`, "", () => enter(id)));
const names = TABS.map((id) => element(`#${id}`).ariaLabel?.toLowerCase());
describeKey(`Alt+Shift+1 … ${TABS.length}`, `Go to the ${names.join(", ")}`, "dl");

onView("dock", (/** @type {Dock} */ { tallies, wanted }) => {
  for (const [id, { number, tone }] of Object.entries(tallies)) {
    const tag = element(`#${id}-tab .tag`);
    const text = compact.format(number);
    if (tag.textContent !== text) tag.textContent = text;
    tag.hidden = number === 0;
    tag.dataset.tone = tone;
  }
  if (wanted && wanted.stop !== raisedFor) raise(wanted.tab);
  raisedFor = wanted?.stop;
});
