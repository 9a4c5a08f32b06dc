// The tabs of the dock. Each element with the role `tabpanel` gets one, so a new panel needs no more.
// In a narrow dock, a tab that is not chosen shows only the icon that `data-tab-icon` names.

import { element, make } from "./dom.js";
import { wantTab } from "./editor.js";
import { icon } from "./icons.js";

const CONTROLS_PIXELS = 230;

const dock = element("#dock");
const strip = element("#dock [role=tablist]");
const panels = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[role=tabpanel]")]);
const tabs = panels.map(({ id, ariaLabel, dataset }) =>
  make(
    "button",
    { role: "tab", id: `${id}-tab`, "aria-controls": id, title: ariaLabel },
    icon(/** @type {import("./icons.js").IconName} */ (dataset.tabIcon ?? "list")),
    make("span.label", {}, ariaLabel),
    make("span.tag", { hidden: true }),
  ),
);
let shown = 0;
let onChosen = () => {};

export const TABS = panels.map((each) => each.id);
export const shownTab = () => TABS[shown];
/** Called when the user picks one in the strip. */
export const onTabChosen = (/** @type {() => void} */ handle) => (onChosen = handle);

/** An unknown one means the first. */
export function showTab(/** @type {string} */ id) {
  shown = Math.max(TABS.indexOf(id), 0);
  tabs.forEach((tab, index) => {
    tab.ariaSelected = `${index === shown}`;
    tab.tabIndex = index === shown ? 0 : -1;
    panels[index].hidden = index !== shown;
  });
  wantTab(shownTab());
}

strip.append(...tabs);
// The strip grows with the counts on its tabs, so no width of the dock alone tells what is left.
const sizes = new ResizeObserver(() =>
  requestAnimationFrame(() =>
    dock.classList.toggle("crowded", dock.offsetWidth - strip.offsetWidth < CONTROLS_PIXELS),
  ),
);
for (const each of [dock, strip]) sizes.observe(each);
tabs.forEach((tab, index) => (tab.onclick = () => choose(index)));
strip.addEventListener("keydown", (event) => {
  const index = { ArrowLeft: shown - 1, ArrowRight: shown + 1, Home: 0, End: -1 }[event.key];
  if (index === undefined) return;
  event.preventDefault();
  choose((index + tabs.length) % tabs.length);
  tabs[shown].focus();
});

/** @param {number} index */
function choose(index) {
  showTab(TABS[index]);
  onChosen();
}
