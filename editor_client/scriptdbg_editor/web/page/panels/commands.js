// While one of the program's commands is typed at the prompt: the words and patterns that fit.

import { element, fill, input, make } from "../dom.js";
import { hint } from "../editor.js";

/**
 * @typedef {{head: string, words: string[], patterns: [string, string][], note: string}} Fits
 *   Each word may follow the `head`.
 */

const PREFIX = "/";

const prompt = input("#prompt input");
const sheet = element("#suggestions");
const words = element("#words");
/** @type {Fits | null} */
let fits = null;
let chosen = -1;
/** @type {Promise<void> | null} One question is under way at most, so that none queue up. */
let asking = null;
let isDismissed = false;

export const isCommand = () => prompt.value.trimStart().startsWith(PREFIX);
const beforeCaret = () => prompt.value.slice(0, prompt.selectionEnd ?? undefined);

/** After any change to the prompt that was not typed. */
export function dismissSuggestions() {
  isDismissed = true;
  show(null);
}

/**
 * Says whether the key was for the suggestions. With nothing to offer, Tab leads on as usual.
 * @param {KeyboardEvent} event
 */
export function suggestionsTake({ key, shiftKey }) {
  if (key === "Escape" && !sheet.hidden) dismissSuggestions();
  else if (key === "Tab" && !shiftKey && isCommand() && (asking || fits?.words.length)) complete();
  else return false;
  return true;
}

prompt.addEventListener("input", suggest);
prompt.addEventListener("focus", suggest);
prompt.addEventListener("blur", dismissSuggestions);
prompt.addEventListener("click", suggest);
prompt.addEventListener(
  "keyup",
  ({ key }) => /^(Arrow(Left|Right)|Home|End)$/.test(key) && suggest(),
);
sheet.onmousedown = (/** @type {Event} */ event) => event.preventDefault(); // The prompt keeps the focus.
words.onclick = (/** @type {Event} */ { target }) => {
  const index = [...words.children].indexOf(/** @type {Element} */ (target));
  if (index >= 0) accept(index);
};

function suggest() {
  isDismissed = false;
  if (isCommand()) asking ??= ask().finally(() => (asking = null));
  else show(null);
}

async function ask() {
  let text, found;
  do {
    text = beforeCaret();
    found = await hint("prompt.suggest", { text });
  } while (text !== beforeCaret() && isCommand());
  show(isCommand() && !isDismissed ? found : null);
}

/** A word that is alone is taken. Among several, each press takes the next. */
async function complete() {
  await asking;
  if (fits?.words.length === 1) return accept(0);
  if (!fits?.words.length) return;
  chosen = (chosen + 1) % fits.words.length;
  put(fits.head + fits.words[chosen]);
  paint();
  words.children[chosen].scrollIntoView({ block: "nearest" });
}

/** @param {number} index */
function accept(index) {
  if (fits) put(`${fits.head}${fits.words[index]} `);
  suggest();
}

/** @param {string} text In place of all before the caret. */
function put(text) {
  prompt.setRangeText(text, 0, beforeCaret().length, "end");
}

/** @param {Fits | null} found */
function show(found) {
  [fits, chosen] = [found, -1];
  paint();
}

function paint() {
  element("#prompt").classList.toggle("command", isCommand());
  sheet.hidden = !(fits && (fits.words.length || fits.patterns.length || fits.note));
  prompt.ariaExpanded = `${!sheet.hidden}`;
  if (chosen < 0) prompt.removeAttribute("aria-activedescendant");
  else prompt.setAttribute("aria-activedescendant", `word-${chosen}`);
  const offered = (fits?.words ?? []).map((word, index) =>
    make(
      "span",
      { role: "option", id: `word-${index}`, "aria-selected": `${index === chosen}` },
      word,
    ),
  );
  const patterns = (fits?.patterns ?? []).flatMap(([pattern, help]) => [
    make("dt", {}, pattern),
    make("dd", { title: help }, help),
  ]);
  fill(words, offered);
  fill(element("#patterns"), patterns);
  element("#suggestions p").textContent = fits?.note ?? "";
  if (sheet.hidden) return;
  const { left, top, width } = prompt.getBoundingClientRect();
  Object.assign(sheet.style, {
    left: `${left}px`,
    bottom: `${innerHeight - top + 6}px`,
    maxWidth: `${Math.min(Math.max(width, 480), innerWidth - left - 8)}px`,
  });
}
