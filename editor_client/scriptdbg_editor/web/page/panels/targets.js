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
  tell("controls.attach", { pid: Number(item.value) });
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
  const others = view.targets.filter((each) => each.pid !== view.pid);
  element("#target span").textContent =
    view.pid !== null
      ? `${view.name} (${view.pid})`
      : view.name || (others.length ? "Pick a program…" : "No program is running");
  const choices = others.map(({ pid, name }) =>
    make("button", { role: "menuitem", value: pid }, name, make("small", {}, `${pid}`)),
  );
  const none = make("p", {}, "Programs started with “scriptdbg run” show here.");
  fill(menu, choices.length ? choices : [none]);
});
