// The sizes of the panels, which are folded, the tab and the theme.
// The editor keeps them between launches.

import { button, element, find, make } from "./dom.js";
import { hint, onView } from "./editor.js";
import { icon } from "./icons.js";
import { onTabChosen, showTab, shownTab } from "./tabs.js";

const LEAST_PIXELS = 64;
const KEY_PIXELS = 20;

/** @typedef {{sizes: Record<string, number>, folded: string[], tab: string, theme: string}} Layout */

const columns = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".column")]);
const sections = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("section")]);
const dock = element("#dock");
const root = document.documentElement;

for (const section of sections) {
  const title = find("h2", HTMLElement, section);
  const tabs = title.firstElementChild;
  const fold = make(
    "button.fold",
    { title: "Fold or unfold" },
    icon("fold"),
    !tabs && title.textContent,
  );
  const enlarge = make("button.enlarge", { title: "Fill the window, or go back" }, icon("enlarge"));
  title.replaceChildren(fold, tabs ?? "");
  if (isInColumn(section)) title.parentElement?.append(enlarge);
  fold.onclick = () => {
    section.classList.remove("enlarged");
    section.classList.toggle("folded");
    keep();
  };
  enlarge.onclick = () => {
    section.classList.toggle("enlarged");
    enter(tabs ? shownTab() : section.id);
  };
}
for (const pane of [...columns, ...sections.filter(isInColumn)])
  if (pane.previousElementSibling) addSash(pane);

onTabChosen(() => {
  dock.classList.remove("folded");
  fitDock();
  keep();
});

button("#theme").onclick = () => {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : systemIsDark();
  // Choosing what the system has goes back to following the system.
  root.dataset.theme = isDark === systemIsDark() ? (isDark ? "light" : "dark") : "";
  keep();
};

onView("layout", (/** @type {{layout: Partial<Layout> | null}} */ { layout }) => {
  if (document.body.classList.contains("laid-out")) return; // Another tab may differ.
  document.body.classList.add("laid-out");
  root.dataset.theme = layout?.theme ?? "";
  showTab(layout?.tab ?? "");
  for (const pane of [...columns, ...sections]) {
    const size = Number(layout?.sizes?.[pane.id]);
    if (size > 0) pane.style.setProperty("--size", `${size}`);
    pane.classList.toggle(
      "folded",
      Array.isArray(layout?.folded) && layout.folded.includes(pane.id),
    );
  }
  fitDock();
});

/**
 * Bring a panel into sight, and give the keyboard to it or to a part of it.
 * @param {string} id
 */
export function enter(id, part = ".list, [tabindex]:not(.sash)") {
  uncover(id);
  const parts = /** @type {HTMLElement[]} */ ([...element(`#${id}`).querySelectorAll(part)]);
  const target = parts.find((each) => each.offsetParent);
  target?.focus();
  if (target instanceof HTMLInputElement) target.select();
}

/** Bring a panel or a tab into sight. The source stays in sight above an enlarged dock. */
export function uncover(/** @type {string} */ id) {
  const section = element(`#${id}`).closest("section") ?? dock;
  const spared = id === "source" ? [section, dock] : [section];
  for (const other of sections) if (!spared.includes(other)) other.classList.remove("enlarged");
  const isHidden = section.classList.contains("folded") || (section === dock && shownTab() !== id);
  section.classList.remove("folded");
  if (section === dock) showTab(id);
  fitDock();
  if (isHidden) keep();
}

/** Show a tab with room to read it, until the console is chosen or an edge is moved. */
export function raise(/** @type {string} */ tab) {
  uncover(tab);
  dock.classList.add("raised");
}

/** The tape is not, and is as tall as its lanes. */
function isInColumn(/** @type {HTMLElement} */ section) {
  return section.closest(".column") !== null;
}

function systemIsDark() {
  return matchMedia("(prefers-color-scheme: dark)").matches;
}

function keep() {
  const sized = [...columns, ...sections].filter((pane) => pane.style.getPropertyValue("--size"));
  /** @type {Layout} */
  const layout = {
    sizes: Object.fromEntries(sized.map((pane) => [pane.id, sizeOf(pane)])),
    folded: sections.filter((each) => each.classList.contains("folded")).map((each) => each.id),
    tab: shownTab(),
    theme: root.dataset.theme ?? "",
  };
  hint("layout.keep", { layout });
}

/** Its share of its parent, as a weight. */
function sizeOf(/** @type {HTMLElement} */ pane) {
  return Number(getComputedStyle(pane).getPropertyValue("--size"));
}

/** The other tabs need more room than the console, unless the user has said how much. */
function fitDock() {
  if (shownTab() === "console") dock.classList.remove("raised");
  else if (!dock.style.getPropertyValue("--size")) dock.classList.add("raised");
}

/** Turn the room that a raised dock has taken into its own, so that dragging starts from there. */
function settleDock() {
  if (!dock.classList.contains("raised")) return;
  const open = sections.filter(
    (each) => each.parentElement === dock.parentElement && !each.classList.contains("folded"),
  );
  const heights = open.map((each) => each.offsetHeight);
  const scale = open.reduce((sum, each) => sum + sizeOf(each), 0) / heights.reduce((a, b) => a + b);
  open.forEach((each, index) => each.style.setProperty("--size", `${heights[index] * scale}`));
  dock.classList.remove("raised");
}

/** The edge before a pane, which trades room between the open panes on its two sides. */
function addSash(/** @type {HTMLElement} */ pane) {
  const isColumn = columns.includes(pane);
  const orientation = isColumn ? "vertical" : "horizontal";
  const sash = make("div.sash", {
    role: "separator",
    tabindex: 0,
    "aria-orientation": orientation,
    "aria-label": "Resize",
  });
  pane.prepend(sash);

  function grip() {
    if (pane.parentElement === dock.parentElement) settleDock();
    const all = (isColumn ? columns : sections).filter(
      (each) => each.parentElement === pane.parentElement,
    );
    const isOpen = (/** @type {HTMLElement} */ each) =>
      !each.hidden && !each.classList.contains("folded");
    const before = all.slice(0, all.indexOf(pane)).findLast(isOpen);
    const after = all.slice(all.indexOf(pane)).find(isOpen);
    if (!before || !after) return () => {};
    const [first, second] = [before, after].map((each) =>
      isColumn ? each.offsetWidth : each.offsetHeight,
    );
    const weight = sizeOf(before) + sizeOf(after);
    return (/** @type {number} */ pixels) => {
      const share =
        Math.max(Math.min(first + pixels, first + second - LEAST_PIXELS), LEAST_PIXELS) /
        (first + second);
      before.style.setProperty("--size", `${weight * share}`);
      after.style.setProperty("--size", `${weight * (1 - share)}`);
    };
  }

  sash.onpointerdown = (down) => {
    const move = grip();
    down.preventDefault();
    sash.setPointerCapture(down.pointerId);
    sash.onpointermove = (event) =>
      move(isColumn ? event.clientX - down.clientX : event.clientY - down.clientY);
    sash.onlostpointercapture = () => {
      sash.onpointermove = null;
      keep();
    };
  };
  sash.onkeydown = (event) => {
    const direction = (
      isColumn ? ["ArrowLeft", "", "ArrowRight"] : ["ArrowUp", "", "ArrowDown"]
    ).indexOf(event.key);
    if (direction < 0) return;
    grip()((direction - 1) * KEY_PIXELS);
    keep();
  };
}
