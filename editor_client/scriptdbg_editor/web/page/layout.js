// The sizes of the panels, which are folded, and the theme. The editor keeps them between launches.

import { button, element, find, make } from "./dom.js";
import { hint, onView } from "./editor.js";
import { icon } from "./icons.js";

const LEAST_PIXELS = 64;
const KEY_PIXELS = 20;

/** @typedef {{sizes: Record<string, number>, folded: string[], theme: string}} Layout */

const columns = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".column")]);
const sections = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("section")]);
const root = document.documentElement;

for (const section of sections) {
  const title = find("h2", HTMLElement, section);
  const fold = make("button.fold", { title: "Fold or unfold" }, icon("fold"), title.textContent);
  const enlarge = make("button.enlarge", { title: "Fill the window, or go back" }, icon("enlarge"));
  title.replaceChildren(fold);
  title.parentElement?.append(enlarge);
  fold.onclick = () => {
    section.classList.remove("enlarged");
    section.classList.toggle("folded");
    keep();
  };
  enlarge.onclick = () => {
    section.classList.toggle("enlarged");
    enter(section.id);
  };
}
for (const pane of [...columns, ...sections]) if (pane.previousElementSibling) addSash(pane);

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
  for (const pane of [...columns, ...sections]) {
    const size = Number(layout?.sizes?.[pane.id]);
    if (size > 0) pane.style.setProperty("--size", `${size}`);
    pane.classList.toggle(
      "folded",
      Array.isArray(layout?.folded) && layout.folded.includes(pane.id),
    );
  }
});

/**
 * Bring a panel into sight, and give the keyboard to it or to a part of it.
 * @param {string} id
 */
export function enter(id, part = ".list, canvas") {
  const section = element(`#${id}`);
  for (const other of sections) if (other !== section) other.classList.remove("enlarged");
  if (section.classList.contains("folded")) {
    section.classList.remove("folded");
    keep();
  }
  const target = find(part, HTMLElement, section);
  target.focus();
  if (target instanceof HTMLInputElement) target.select();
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
    theme: root.dataset.theme ?? "",
  };
  hint("layout.keep", { layout });
}

/** Its share of its parent, as a weight. */
function sizeOf(/** @type {HTMLElement} */ pane) {
  return Number(getComputedStyle(pane).getPropertyValue("--size"));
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
