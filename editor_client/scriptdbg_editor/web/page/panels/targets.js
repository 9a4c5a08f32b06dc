// The picker of running programs. It is a menu, since a <select> would switch at each arrow key.

import { element, fill, make } from "../dom.js";
import { onView, tell } from "../editor.js";

const menu = element("#targets");
const items = () => [...menu.querySelectorAll("button")];

menu.addEventListener("toggle", () => menu.matches(":popover-open") && items()[0]?.focus());
menu.addEventListener("click", (event) => {
  const item = items().find((each) => event.composedPath().includes(each));
  if (!item) return;
  menu.hidePopover();
  tell("controls.attach", { target: item.value });
});
menu.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const at = items().findIndex((each) => each === document.activeElement);
  if (step)
    items()
      .at((at + step) % items().length)
      ?.focus();
});

onView("controls", (/** @type {import("./controls.js").Controls} */ view) => {
  const others = view.targets;
  element("#target span").textContent =
    view.pid !== null
      ? `${view.name} (${view.label ?? view.pid})`
      : view.name || (others.length ? "Pick a program…" : "No program is running");
  const choices = others.map(({ key, name, label }) =>
    make("button", { role: "menuitem", value: key }, name, make("small", {}, label)),
  );
  const none = make("p", {}, "Programs started with “scriptdbg run” show here.");
  const waits = view.waits.map((where) => make("p", {}, `Waiting for programs ${where}`));
  fill(menu, choices.length || waits.length ? [...choices, ...waits] : [none]);
});
