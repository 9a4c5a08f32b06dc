import {
  button,
  element,
  HUES,
  input,
  isPressed,
  make,
  onEnter,
  setPressed,
  setText,
} from "../dom.js";
import { hint, onView, tell } from "../editor.js";
import { bindKey, describeKey } from "../keys.js";
import { enter } from "../layout.js";
import { List } from "../list.js";
import { paintChannel, paintRepeats, tint, toggleChannel } from "./channels.js";
import { dismissSuggestions, isCommand, suggestionsTake } from "./commands.js";

/**
 * @typedef {{
 *   key: number, thread: number | null, kind: string, place: [string, number, string | null] | null,
 *   pieces: [before: string, link: string, after: string], said: import("./channels.js").Said | null,
 * }} Line
 * @typedef {{
 *   filter: string, thread: number | null, errors: boolean, forgotten: number, invitation: string,
 *   history: string[], busy: boolean,
 * }} Console
 */

const filter = input("#console header input");
const prompt = input("#prompt input");
const completions = element("#completions");
/** @type {Pick<Console, "thread" | "history">} */
let shown = { thread: null, history: [] };
/** How far up the history the prompt is. */
let back = 0;
let draft = "";

/** @type {List<Line>} */
const list = new List("console", {
  followsEnd: true,
  margin: 10,
  paint: ({ thread, kind, pieces: [before, link, after], place, said }) =>
    make(
      "div",
      { "data-kind": kind },
      make(
        "span.speaker",
        thread
          ? { "data-act": "thread", "data-hue": thread % HUES, title: `Show only thread ${thread}` }
          : {},
        `${thread ?? ""}`,
      ),
      said && paintChannel(said),
      said && paintRepeats(said),
      tint(
        make(
          "span.text",
          { "data-act": place && "jump" },
          before,
          link && make("span.link", {}, link),
          after,
        ),
        said && said.color,
      ),
    ),
  keys: { Enter: "jump", t: "thread", c: "channel" },
  actions: {
    thread: (row) => narrow({ thread: shown.thread === null ? row.thread : null }),
    channel: ({ said }) => said && toggleChannel(said.channel),
    jump: ({ place }) =>
      place && tell("source.open", { path: place[0], line: place[1], anchor: place[2] }),
  },
});

filter.oninput = () => narrow({});
button("#errors").onclick = () => narrow({ errors: !isPressed(button("#errors")) });
button("#console-thread").onclick = () => narrow({ thread: null });
button("#clear").onclick = () => tell("console.clear");
bindKey("Ctrl+E", "Evaluate an expression, or after a / run a command", () =>
  enter("console", "#prompt input"),
);
describeKey("Up, Tab, Escape", "At the prompt: recall, complete, cancel");

onEnter(prompt, (expression) => {
  prompt.value = "";
  back = 0;
  dismissSuggestions();
  list.scrollToEnd();
  tell("console.evaluate", { expression });
});
prompt.onblur = () => (completions.hidden = true);
prompt.addEventListener("keydown", (event) => {
  completions.hidden = true;
  if (suggestionsTake(event)) return event.preventDefault();
  if (event.key === "Escape") hint("console.cancel");
  else if (event.key === "ArrowUp" || event.key === "ArrowDown")
    recall(event.key === "ArrowUp" ? 1 : -1);
  else if (event.key === "Tab" && !event.shiftKey && endsInName()) complete();
  else return;
  event.preventDefault();
});

onView("console", (/** @type {Console} */ view) => {
  shown = view;
  setText(filter, view.filter);
  setPressed(button("#errors"), view.errors);
  Object.assign(button("#console-thread"), {
    hidden: view.thread === null,
    textContent: `only thread ${view.thread} ×`,
  });
  element("#console small").textContent = view.forgotten
    ? `${view.forgotten.toLocaleString()} earlier lines are gone`
    : "";
  prompt.placeholder = view.busy ? "Evaluating… Escape cancels" : view.invitation;
});

/** @param {{thread?: number | null, errors?: boolean}} change */
function narrow(change) {
  tell("console.filter", {
    text: filter.value,
    thread: shown.thread,
    errors: isPressed(button("#errors")),
    ...change,
  });
}

/** @param {number} direction */
function recall(direction) {
  if (back === 0) draft = prompt.value;
  back = Math.max(Math.min(back + direction, shown.history.length), 0);
  prompt.value = back ? shown.history[shown.history.length - back] : draft;
  dismissSuggestions();
}

function endsInName() {
  return !isCommand() && /[\p{L}\d_.]$/u.test(prompt.value);
}

async function complete() {
  const text = prompt.value;
  /** @type {{text: string, names: string[]} | null} */
  const found = await hint("console.complete", { text });
  if (!found || prompt.value !== text) return;
  prompt.value = found.text;
  completions.textContent = found.names.join("   ");
  completions.hidden = found.names.length < 2;
}
