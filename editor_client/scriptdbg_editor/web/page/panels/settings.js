// The switches that say what stops the program.

import { button, element, isPressed, setPressed } from "../dom.js";
import { onView, tell } from "../editor.js";

const skip = button("#skip");
const switches = [...element("#breakpoints .switches").querySelectorAll("input")];

skip.onclick = () => tell("settings.switch", { name: "skip", on: !isPressed(skip) });
for (const each of switches)
  each.onchange = () => tell("settings.switch", { name: each.name, on: each.checked });

onView("settings", (/** @type {Record<string, boolean>} */ view) => {
  setPressed(skip, view.skip);
  for (const each of switches) {
    each.checked = view[each.name];
    each.parentElement?.toggleAttribute("hidden", each.name !== "errors" && !view.python);
  }
});
