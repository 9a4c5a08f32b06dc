// The graphs of the chosen debug events, and the figures under the pointer.

import { button, element, fill, isPressed, make, setPressed } from "../dom.js";
import { onView, tell } from "../editor.js";
import { icon } from "../icons.js";
import { describeKey } from "../keys.js";
import { formatValue, paintPlot } from "./plot.js";

/**
 * @typedef {{
 *   key: string, name: string, depth: number, open: boolean | null, heading: boolean,
 *   plot: import("./plot.js").Plot | null,
 * }} Graph
 * @typedef {{span: string, held: boolean, live: boolean, note: string, cards: Graph[]}} Graphs
 */

const FIGURES = ["min", "mean", "max"];
const KEY_POINTS = 10;
const MARGIN_PIXELS = 6;

const board = element("#cards");
const notice = element("#graphs .notice");
const hold = button("#hold-graphs");
const spans = [...element("#spans").querySelectorAll("button")];
/** @type {Map<string, Card>} */
let cards = new Map();
let span = "";
let isMoving = false;
/** @type {number | null} The point that is being read. It is the same moment in every graph. */
let pointed = null;

class Card {
  #name = make("h3.keeps-end");
  #fold = make("button.twig", {}, icon("fold"));
  #close = make("button", {}, icon("close"));
  #figures = make("p.figures");
  #scale = make("div.scale", { "aria-hidden": "true" });
  #area = make("div.area", { role: "slider", tabindex: 0, "aria-valuemin": 0 });
  #times = make("p.times", { "aria-hidden": "true" });
  #picture = make("div");
  #hairline = make("i");
  node = make(
    "article.card",
    {},
    make("header", {}, this.#fold, this.#name, this.#close),
    this.#figures,
    this.#scale,
    this.#area,
    this.#times,
  );

  /** @param {Graph} graph */
  constructor(graph) {
    this.graph = graph;
    const { key, name } = graph;
    this.node.dataset.name = this.node.ariaLabel = this.#name.title = name;
    this.#fold.title = `The graphs of the events below ${name}`;
    this.#close.title = `Stop watching ${name}`;
    this.#area.ariaLabel = `Graph of ${name}. The arrows read its points.`;
    this.#area.append(this.#picture, this.#hairline);
    this.#fold.onclick = () => tell("graphs.unfold", { key, open: !this.graph.open });
    this.#close.onclick = () => {
      element("#events .list").focus();
      tell("graphs.choose", { name: key, on: false });
    };
    this.#area.onpointermove = (event) => {
      const { left, width } = this.#area.getBoundingClientRect();
      this.#pointAt(Math.floor(((event.x - left) / width) * this.#length));
    };
    this.#area.onpointerleave = this.#area.onblur = () => point(null);
    this.#area.onfocus = () => this.#announce();
    this.#area.onkeydown = (event) => this.#pressed(event);
  }

  get #length() {
    return this.graph.plot?.points.length ?? 0;
  }

  /** @param {Graph} graph */
  paint(graph) {
    this.graph = graph;
    const { name, depth, open, heading, plot } = graph;
    const drawn = plot && paintPlot(plot);
    const unit = plot?.unit !== name && plot?.unit && make("small", {}, ` ${plot.unit}`);
    this.node.classList.toggle("heading", heading);
    this.node.classList.toggle("child", depth > 0);
    this.#fold.hidden = open === null;
    this.#fold.ariaExpanded = `${open}`;
    this.#close.hidden = depth > 0;
    fill(this.#name, [make("bdi", {}, name, unit)]);
    fill(this.#scale, drawn?.labels ?? []);
    fill(this.#picture, drawn ? [drawn.picture] : []);
    this.paintReading();
  }

  paintReading() {
    const { figures, when } = this.#reading();
    const parts = figures
      ? FIGURES.map((name, index) =>
          make(`span.${name}`, {}, `${name} `, make("b", {}, formatValue(figures[index]))),
        )
      : [make("span", {}, pointed === null ? `No values in the last ${span}` : "No values")];
    const ends = [`1 ${span} ${isMoving ? "ago" : "before"}`, formatAge(0)];
    fill(this.#figures, parts);
    fill(
      this.#times,
      (pointed === null ? ends : [when, countOf(figures)]).map((each) => make("span", {}, each)),
    );
    this.node.classList.toggle("pointed", pointed !== null && this.#length > 0);
    this.#hairline.style.left = `${(((pointed ?? 0) + 0.5) / (this.#length || 1)) * 100}%`;
  }

  #reading() {
    const { plot } = this.graph;
    if (!plot || pointed === null) return { figures: plot?.overall, when: "" };
    const when = formatAge((this.#length - 1 - pointed) * plot.step);
    return { figures: plot.points[pointed], when };
  }

  /** Only when asked, or a screen reader would never be quiet. */
  #announce() {
    const { figures, when } = this.#reading();
    const said = figures
      ? FIGURES.map((name, index) => `${name} ${formatValue(figures[index])}`).join(", ")
      : "no values";
    this.#area.ariaValueMax = `${this.#length}`;
    this.#area.ariaValueNow = `${pointed ?? this.#length}`;
    this.#area.ariaValueText = `${when || `The last ${span}`}: ${said}`;
  }

  /** @param {number} index */
  #pointAt(index) {
    if (this.#length) point(Math.max(Math.min(index, this.#length - 1), 0));
  }

  /** @param {KeyboardEvent} event */
  #pressed(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const step = event.shiftKey ? KEY_POINTS : 1;
    const move = { ArrowLeft: -step, ArrowRight: step, Home: -Infinity, End: Infinity }[event.key];
    if (move) this.#pointAt((pointed ?? this.#length) + move);
    else if (event.key === "Escape") point(null);
    else if (event.key === " ") hold.click();
    else return;
    event.preventDefault();
    this.#announce();
  }
}

for (const each of spans) each.onclick = () => tell("graphs.set_span", { span: each.name });
hold.onclick = () => tell("graphs.hold", { on: !isPressed(hold) });
describeKey("Arrows, Space", "On a graph: read its points; hold the graphs still");

onView("graphs", (/** @type {Graphs} */ view) => {
  span = view.span;
  isMoving = view.live && !view.held;
  for (const each of spans) setPressed(each, each.name === span);
  setPressed(hold, view.held);
  hold.disabled = !view.live;
  if (notice.textContent !== view.note) notice.textContent = view.note;
  notice.hidden = !view.note;
  const before = cards;
  cards = new Map();
  for (const graph of view.cards) {
    const card = before.get(graph.key) ?? new Card(graph);
    cards.set(graph.key, card);
    card.paint(graph);
  }
  for (const [key, { node }] of before) if (!cards.has(key)) node.remove();
  // One that is moved would lose the focus, so only those that are out of place are.
  [...cards.values()].forEach(({ node }, index) => {
    if (board.children[index] !== node) board.insertBefore(node, board.children[index] ?? null);
  });
});

export function revealGraph(/** @type {string} */ key) {
  const node = cards.get(key)?.node;
  if (node) board.scrollTop = node.offsetTop - MARGIN_PIXELS;
}

/** @param {number | null} index */
function point(index) {
  if (index === pointed) return;
  pointed = index;
  for (const card of cards.values()) card.paintReading();
}

/** @param {number} seconds */
function formatAge(seconds) {
  if (seconds === 0) return isMoving ? "now" : "latest";
  const [size, unit] = seconds < 1 ? [0.001, "ms"] : seconds < 60 ? [1, "s"] : [60, "min"];
  return `${Math.round(seconds / size)} ${unit} ${isMoving ? "ago" : "before"}`;
}

/** @param {import("./plot.js").Figures | null | undefined} figures */
function countOf(figures) {
  if (!figures) return "";
  return figures[3] === 1 ? "1 value" : `${figures[3].toLocaleString("en")} values`;
}
