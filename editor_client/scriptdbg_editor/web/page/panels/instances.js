// The entities that run the graph in view, and what the chosen one holds.

import { element, fill, find, input, make, setOptions } from "../dom.js";
import { onView, tell } from "../editor.js";
import { showSpot } from "../places.js";

/**
 * @typedef {{
 *   name: string, last: import("../places.js").Spot | null,
 *   variables: {name: string, value: string, changed: boolean}[],
 * }} Instance
 * @typedef {{
 *   instances: [id: number, path: string][], chosen: number | null, shown?: Instance | null,
 *   omitted?: number, problem?: string | null, can_limit?: boolean, limited?: boolean,
 * }} Instances
 */

const picker = find("#diagram select", HTMLSelectElement);
const limit = input("#limit");
const card = element("#instance");
/** @type {Instances} */
let view = { instances: [], chosen: null };

/** The one that a new breakpoint is limited to. */
export const limitedInstance = () => (view.limited ? view.chosen : null);

picker.onchange = () => tell("instances.choose", { node: Number(picker.value) || null });
limit.onchange = () => tell("instances.limit", { on: limit.checked });
card.addEventListener("click", (event) => {
  if (/** @type {Element} */ (event.target).closest("button")) showSpot(view.shown?.last);
});

onView("instances", (/** @type {Instances} */ news) => {
  const count = news.instances.length;
  const among = news.omitted ? `the first ${count} of ${count + news.omitted}` : count;
  const any = count ? `Any instance (${among})` : "No instance";
  // Setting the options would disturb a list that is open.
  const listed = (/** @type {Instances} */ it) => JSON.stringify([it.instances, it.chosen]);
  if (listed(news) !== listed(view) || picker.options[0]?.text !== any)
    setOptions(picker, [["", any], ...news.instances], news.chosen);
  view = news;
  picker.disabled = !count;
  picker.title = view.problem ?? "The entities in the scene that run this graph";
  Object.assign(limit, { checked: !!view.limited, disabled: !view.can_limit });
  element("#diagram label:has(#limit)").hidden = view.chosen === null;
  card.hidden = !view.shown;
  if (view.shown) fill(card, paintInstance(view.shown));
});

/** @param {Instance} instance */
function paintInstance({ name, last, variables }) {
  const where = last
    ? make("button.link", { title: `It last ran ${last.place}` }, `#${last.anchor}`)
    : make("span.note", { title: "It is known while the graph is observed" }, "no last node");
  return [
    make("b", {}, name),
    where,
    ...variables.map(({ name, value, changed }) =>
      make(
        `span.variable.${changed ? "changed" : ""}`,
        { title: `${name} is ${value}` },
        make("span.name", {}, name),
        make("span.value", {}, value),
      ),
    ),
  ];
}
