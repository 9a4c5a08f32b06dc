import { button, element, HUES, input, isPressed, make, setPressed, setText } from "../dom.js";
import { onView, tell } from "../editor.js";
import { List } from "../list.js";
import { paintChannel, paintRepeats, tint, toggleChannel } from "./channels.js";

/**
 * @typedef {{
 *   key: number, thread: number | null, kind: string, place: [string, number, string | null] | null,
 *   pieces: [before: string, link: string, after: string], said: import("./channels.js").Said | null,
 * }} Line
 * @typedef {{filter: string, thread: number | null, errors: boolean, forgotten: number}} Console
 */

const filter = input("#console header input");
/** @type {Pick<Console, "thread">} */
let shown = { thread: null };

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

export const showLatest = () => list.scrollToEnd();

filter.oninput = () => narrow({});
button("#errors").onclick = () => narrow({ errors: !isPressed(button("#errors")) });
button("#console-thread").onclick = () => narrow({ thread: null });
button("#clear").onclick = () => tell("console.clear");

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
