// Which of the program's messages the console shows, and how one is marked there.

import { button, element, fill, input, make } from "../dom.js";
import { onView, tell } from "../editor.js";

/**
 * @typedef {{channel: string, verbosity: number, color: string | null, count: number, frame: number}} Said
 * @typedef {{key: string, name: string, depth: number, muted: boolean, silenced: boolean}} Channel
 * @typedef {{only: string | null, verbosity: number, all: Channel[]}} Channels
 */

/** @type {Record<string, string>} */
const THEME_COLORS = {
  red: "red",
  green: "green",
  yellow: "amber",
  blue: "blue",
  magenta: "purple",
  cyan: "teal",
  gray: "faint",
};

const opener = button("#choose-channels");
const menu = element("#channels");
const boxes = element("#channels fieldset div");
const verbosity = input("#verbosity");
const only = button("#console-channel");
/** @type {Channels} */
let shown = { only: null, verbosity: 9, all: [] };

/** Show only a channel, or all of them again. */
export const toggleChannel = (/** @type {string} */ channel) =>
  tell("console.show_channel", { channel: shown.only === null ? channel : null });

/** What stands before a message's text. */
export function paintChannel(/** @type {Said} */ { channel, verbosity, frame }) {
  const title = `Verbosity ${verbosity}, frame ${frame}. Click for this channel alone (C)`;
  return make(
    "span.channel",
    { "data-act": "channel", title },
    channel,
    make("i", {}, ` ${verbosity}`),
  );
}

export function paintRepeats(/** @type {Said} */ { count }) {
  return count > 1 && make("span.tag.repeats", {}, `×${count.toLocaleString("en")}`);
}

/**
 * The style sheet makes a colour that is given by number dark or light enough for the theme.
 * @param {HTMLElement} node
 * @param {string | null} color
 */
export function tint(node, color) {
  if (color && Object.hasOwn(THEME_COLORS, color)) {
    node.style.color = `var(--${THEME_COLORS[color]})`;
  } else if (color && /^#[0-9a-f]{6}$/i.test(color)) {
    node.style.setProperty("--given", color);
    node.classList.add("tinted");
  }
  return node;
}

only.onclick = () => tell("console.show_channel", { channel: null });
verbosity.oninput = () => tell("console.set_verbosity", { most: verbosity.valueAsNumber });
boxes.onchange = (/** @type {Event} */ { target }) => {
  const { name, checked } = /** @type {HTMLInputElement} */ (target);
  tell("console.mute", { channel: name, on: !checked });
};
menu.addEventListener("beforetoggle", () => {
  const { right, top, bottom } = opener.getBoundingClientRect();
  const isAbove = top > innerHeight / 2;
  const [over, under] = isAbove ? ["auto", `${innerHeight - top}px`] : [`${bottom}px`, "auto"];
  menu.style.inset = `${over} ${innerWidth - right}px ${under} auto`;
});

onView("console", (/** @type {{channels: Channels}} */ { channels }) => {
  if (JSON.stringify(channels) === JSON.stringify(shown)) return;
  shown = channels;
  const isNarrowed = shown.verbosity < Number(verbosity.max) || shown.all.some((it) => it.muted);
  opener.classList.toggle("link", isNarrowed);
  Object.assign(only, { hidden: shown.only === null, textContent: `only ${shown.only} ×` });
  if (document.activeElement !== verbosity) verbosity.valueAsNumber = shown.verbosity;
  element("#channels output").textContent = `${shown.verbosity}`;
  fill(
    boxes,
    shown.all.map(({ key, name, depth, silenced }) =>
      make(
        "label",
        {},
        "\u2003".repeat(depth),
        make("input", { type: "checkbox", name: key, disabled: silenced, "aria-label": key }),
        name,
      ),
    ),
  );
  boxes.querySelectorAll("input").forEach((box, index) => {
    box.checked = !(shown.all[index].muted || shown.all[index].silenced);
  });
});
