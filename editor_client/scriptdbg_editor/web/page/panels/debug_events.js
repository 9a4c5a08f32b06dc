// The tree of debug events, and the dialog that ties one to a message.

import { button, element, find, input, make, setText } from "../dom.js";
import { ask, onView, tell } from "../editor.js";
import { describeKey } from "../keys.js";
import { List, rowButton, tick, twig } from "../list.js";
import { revealGraph } from "./graphs.js";
import { formatValue } from "./plot.js";

/**
 * @typedef {{text: string, channel: string, verbosity: number, color: string}} Tie
 * @typedef {{
 *   key: string, name: string, depth: number, open: boolean | null, number: number | null,
 *   last: number | null, unit: string, always: boolean, graphed: boolean, logged: boolean,
 *   tie: Tie | null,
 * }} EventRow
 */

/** @type {Tie} */
const NEW_TIE = { text: "{name} is {value}", channel: "events", verbosity: 1, color: "" };

const filter = input("#graphs > header input");
const dialog = find("#tie-form", HTMLDialogElement);
const problem = element("#tie-form [role=alert]");
const field = (/** @type {string} */ name) =>
  /** @type {HTMLInputElement | HTMLSelectElement} */ (element(`#tie-form [name=${name}]`));

/** @type {List<EventRow>} */
const list = new List("events", {
  paint: (row) =>
    make(
      `div.${row.number === null ? "absent" : ""}`,
      { title: describe(row) },
      twig(row),
      tick("click", "Graph it (Space)", row.graphed),
      make("span.name", {}, row.name),
      make("span.number", {}, row.number !== null && `#${row.number}`),
      make("span.value", {}, row.last !== null && formatValue(row.last)),
      make("span.unit", {}, row.unit),
      rowButton("log", "list", "Log it, and those below it, to the console (L)", row.logged),
      rowButton("tie", "say", "Tie it to a message… (M)", row.tie !== null),
    ),
  keys: { " ": "click", l: "log", m: "tie" },
  actions: {
    click: async ({ key, graphed }) =>
      (await tell("graphs.choose", { name: key, on: !graphed })) && revealGraph(key),
    log: (row) => tell("events.log", { name: row.key, on: !row.logged }),
    tie: editTie,
  },
});

filter.oninput = () => tell("events.filter", { text: filter.value });
list.leadFrom(filter);
button("#tie-form [name=cancel]").onclick = () => dialog.close();
describeKey("Space, L, M", "On a debug event: graph it, log it, tie it to a message");

onView("events", (/** @type {{filter: string}} */ view) => {
  setText(filter, view.filter);
  list.placeholder = view.filter ? "No event matches the filter." : "There is no debug event yet.";
});

/** @param {EventRow} row */
function describe({ key, number, always }) {
  if (number === null) return `${key}: the program has not made it`;
  return `${key} #${number}${always ? ": recorded even while nobody watches" : ""}`;
}

/** @param {EventRow} row */
function editTie(row) {
  const save = (/** @type {string} */ text) =>
    ask("events.tie", {
      name: row.key,
      text,
      channel: field("channel").value,
      verbosity: Number(field("verbosity").value),
      color: field("color").value,
    }).then(
      () => dialog.close(),
      (error) => (problem.textContent = error.message),
    );
  element("#tie-form h2").textContent = `A message for each value of ${row.key}`;
  for (const [name, value] of Object.entries(row.tie ?? NEW_TIE))
    if (name in NEW_TIE) field(name).value = `${value}`;
  problem.textContent = "";
  Object.assign(button("#tie-form [name=untie]"), { hidden: !row.tie, onclick: () => save("") });
  dialog.onsubmit = (event) => {
    event.preventDefault();
    problem.textContent = "";
    save(field("text").value);
  };
  dialog.showModal();
}
