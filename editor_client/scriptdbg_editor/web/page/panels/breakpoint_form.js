// The dialog for a breakpoint's options.

import { button, element, find, input, setOptions } from "../dom.js";
import { ask, complain } from "../editor.js";

/** @typedef {[number, string][]} Choices */

const TEXTS = /** @type {const} */ (["condition", "hit_condition", "log"]);

const dialog = find("#breakpoint-form", HTMLDialogElement);
const problem = element("#breakpoint-form [role=alert]");
const field = (/** @type {string} */ name) => input(`#breakpoint-form [name=${name}]`);
const threads = find("[name=thread]", HTMLSelectElement, dialog);
const nodes = find("[name=node]", HTMLSelectElement, dialog);

button("#breakpoint-form [type=button]").onclick = () => dialog.close();

/** @param {Partial<import("./breakpoints.js").Breakpoint>} breakpoint One with no key is new. */
export async function editBreakpoint(breakpoint) {
  const { key: id = null, path = null, line = 0, anchor = null } = breakpoint;
  /** @type {{threads: Choices, nodes: Choices} | false} */
  const choices = await ask("breakpoints.choices", { path }).catch(complain);
  if (!choices) return;
  element("#breakpoint-form h2").textContent = `Breakpoint at ${breakpoint.title}`;
  for (const name of TEXTS) field(name).value = breakpoint[name] ?? "";
  field("enabled").checked = breakpoint.enabled ?? true;
  offer(threads, "Any thread", choices.threads, breakpoint.thread);
  // In a graph, "node" would mean one of its own.
  const entity = anchor ? "Instance" : "Node";
  element("#breakpoint-form label:has([name=node]) span").textContent = entity;
  offer(nodes, `Any ${entity.toLowerCase()}`, choices.nodes, breakpoint.node);
  problem.textContent = "";
  dialog.onsubmit = (event) => {
    event.preventDefault();
    problem.textContent = "";
    const texts = Object.fromEntries(TEXTS.map((name) => [name, field(name).value]));
    const limits = { thread: Number(threads.value) || null, node: Number(nodes.value) || null };
    ask("breakpoints.edit", {
      id,
      path,
      line,
      anchor,
      enabled: field("enabled").checked,
      ...texts,
      ...limits,
    }).then(
      () => dialog.close(),
      (error) => (problem.textContent = error.message),
    );
  };
  dialog.showModal();
}

/**
 * @param {HTMLSelectElement} select
 * @param {string} any
 * @param {Choices} choices
 * @param {number | null | undefined} chosen It stays a choice, even if it is no longer listed.
 */
function offer(select, any, choices, chosen) {
  /** @type {Choices} */
  const unlisted =
    chosen && !choices.some(([value]) => value === chosen) ? [[chosen, `#${chosen}`]] : [];
  setOptions(select, [["", any], ...choices, ...unlisted], chosen ?? "");
  select.disabled = select.length === 1;
}
