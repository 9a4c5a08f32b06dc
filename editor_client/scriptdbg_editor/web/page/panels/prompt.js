// The console's prompt: what is typed there, its history and its completions.

import { element, input, onEnter } from "../dom.js";
import { hint, onView, tell } from "../editor.js";
import { bindKey, describeKey } from "../keys.js";
import { enter } from "../layout.js";
import { dismissSuggestions, isCommand, suggestionsTake } from "./commands.js";
import { showLatest } from "./console.js";

/** @typedef {{invitation: string, history: string[], busy: boolean}} Prompt */

const prompt = input("#prompt input");
const completions = element("#completions");
/** @type {string[]} */
let history = [];
/** How far up the history the prompt is. */
let back = 0;
let draft = "";

bindKey("Ctrl+E", "Evaluate an expression, or after a / run a command", () =>
  enter("console", "#prompt input"),
);
describeKey("Up, Tab, Escape", "At the prompt: recall, complete, cancel");

onEnter(prompt, (expression) => {
  prompt.value = "";
  back = 0;
  dismissSuggestions();
  showLatest();
  tell("prompt.evaluate", { expression });
});
prompt.onblur = () => (completions.hidden = true);
prompt.addEventListener("keydown", (event) => {
  completions.hidden = true;
  if (suggestionsTake(event)) return event.preventDefault();
  if (event.key === "Escape") hint("prompt.cancel");
  else if (event.key === "ArrowUp" || event.key === "ArrowDown")
    recall(event.key === "ArrowUp" ? 1 : -1);
  else if (event.key === "Tab" && !event.shiftKey && endsInName()) complete();
  else return;
  event.preventDefault();
});

onView("prompt", (/** @type {Prompt} */ view) => {
  history = view.history;
  prompt.placeholder = view.busy ? "Evaluating… Escape cancels" : view.invitation;
});

/** @param {number} direction */
function recall(direction) {
  if (back === 0) draft = prompt.value;
  back = Math.max(Math.min(back + direction, history.length), 0);
  prompt.value = back ? history[history.length - back] : draft;
  dismissSuggestions();
}

function endsInName() {
  return !isCommand() && /[\p{L}\d_.]$/u.test(prompt.value);
}

async function complete() {
  const text = prompt.value;
  /** @type {{text: string, names: string[]} | null} */
  const found = await hint("prompt.complete", { text });
  if (!found || prompt.value !== text) return;
  prompt.value = found.text;
  completions.textContent = found.names.join("   ");
  completions.hidden = found.names.length < 2;
}
