// A node graph, drawn in the source's place. Only the boxes that are in sight are in the page.

import { onNewLook } from "../canvas.js";
import { button, element, find, input, morph, setPressed } from "../dom.js";
import { hint, onView, tell } from "../editor.js";
import { describeKey } from "../keys.js";
import { editBreakpoint } from "./breakpoint_form.js";
import { paintBox } from "./diagram_box.js";
import { boundsOf, Camera, overlap } from "./diagram_camera.js";
import { drawDiagram } from "./diagram_drawing.js";
import { ARROWS, neighbour } from "./diagram_moves.js";
import { limitedInstance } from "./instances.js";
import { chooseMarked } from "./thread_markers.js";

/**
 * @typedef {import("./diagram_box.js").Picture} Picture
 * @typedef {import("./diagram_drawing.js").Marking & {
 *   serial: number, path: string, text: boolean, observed: boolean, stopped: boolean, lit: boolean,
 * }} Drawn
 * @typedef {Drawn | {serial: null, problem: string | null}} Diagram
 */

const ZOOM = 1.4;
const PAN_PIXELS = 80;
const NEAR_SCALE = 0.25; // From further out, or with more in sight, boxes are plain blocks.
const MOST_BOXES = 400;
const OVERHANG = 200; // How far a box's marks may stick out.
const CURSOR_ID = "diagram-cursor";

const frame = element("#diagram .frame");
const sheet = element("#diagram .boxes");
const canvas = find("canvas", HTMLCanvasElement, frame);
const observed = input("#observe");
const camera = new Camera(frame, refresh);

/** @type {Drawn | null} */
let view = null;
/** @type {Picture} It lags the view while it is being fetched. */
let picture = { serial: 0, boxes: [], wires: [] };
let picturePath = "";
let cursor = 0;
/** @type {number | null} A box to show, once there is a picture and room for it. */
let unrevealed = null;
let isAimed = false;
let isFetching = false;
let isDrawDue = false;
let drawnScale = 0;
/** @type {Map<number, {node: HTMLElement, text: string}>} */
let painted = new Map();
/** @type {Map<string, {x: number, y: number, scale: number, anchor: string}>} */
const leftViews = new Map();

export const isDrawn = () => view !== null && !view.text;
export const diagramCursor = () => cursor;

/** Where the keys for breakpoints act. */
export function diagramPlace() {
  const box = isCurrent() ? picture.boxes.at(cursor) : undefined;
  return box && view ? { path: view.path, line: box.line, anchor: box.anchor } : null;
}

export function editAtCursor() {
  const place = diagramPlace();
  if (!place) return;
  const title = `${element("#source strong").textContent}#${picture.boxes[cursor].name}`;
  editBreakpoint(view?.marks[cursor]?.breakpoint ?? { ...place, title, node: limitedInstance() });
}

const toggle = () => diagramPlace() && tell("breakpoints.toggle", diagramPlace() ?? {});
const walk = (/** @type {boolean} */ backwards) =>
  tell("trace.walk", { path: view?.path, backwards });

/** @type {Record<string, () => unknown>} */
const KEYS = {
  "+": () => camera.zoom(ZOOM),
  "=": () => camera.zoom(ZOOM),
  "-": () => camera.zoom(1 / ZOOM),
  0: () => camera.fit(),
  " ": toggle,
  Enter: toggle,
  F2: editAtCursor,
  "[": () => walk(true),
  "]": () => walk(false),
  Home: () => moveTo(0),
  End: () => moveTo(picture.boxes.length - 1),
  PageUp: () => moveTo(cursor - 1),
  PageDown: () => moveTo(cursor + 1),
};
describeKey("Arrows, Page Up, Page Down", "In a node graph: go to a node nearby, or in file order");
describeKey("+, -, 0, Shift+Arrows", "In a node graph: zoom in, zoom out, show all, pan");
describeKey("Space, F2, [, ]", "In a node graph: toggle or edit a breakpoint; walk the trace");

for (const each of document.querySelectorAll("#diagram button[data-key]"))
  each.addEventListener("click", KEYS[each.getAttribute("data-key") ?? ""]);
button("#as-text").onclick = () => tell("diagram.show_text", { on: !view?.text });
observed.onchange = () => tell("trace.tick_script", { path: view?.path, on: observed.checked });
onNewLook(frame, refresh);

frame.addEventListener("keydown", (event) => {
  const way = ARROWS[event.key];
  const isTyped = event.key === "[" || event.key === "]"; // Some keyboards need AltGr for these.
  if (!isTyped && (event.ctrlKey || event.metaKey || event.altKey)) return;
  if (!(way || KEYS[event.key]) || !isCurrent() || !picture.boxes.length) return;
  event.preventDefault();
  if (!way) KEYS[event.key]();
  else if (event.shiftKey) camera.pan(-way[0] * PAN_PIXELS, -way[1] * PAN_PIXELS);
  else moveTo(neighbour(picture, cursor, way));
});
frame.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  if (camera.hasDragged) return;
  if (target.closest(".markers")) return chooseMarked(event);
  if (target.closest(".fault, .last") || !pointAt(event)) return;
  if (!painted.size) moveTo(cursor);
  else if (target.closest(".run")) tell("controls.run_to", diagramPlace() ?? {});
  else toggle();
});
frame.addEventListener("contextmenu", (event) => {
  if (!pointAt(event)) return;
  event.preventDefault();
  editAtCursor();
});

onView("diagram", (/** @type {Diagram} */ news, reveal) => {
  const hadKeys = element("#source").contains(document.activeElement) && isDrawn();
  const hadText = document.activeElement === element("#source .list");
  view = news.serial === null ? null : news;
  unrevealed = view && (reveal ?? unrevealed);
  const problem = news.serial === null && news.problem;
  Object.assign(element("#undrawn"), {
    hidden: !problem,
    textContent: `This graph is shown as text: ${problem}`,
  });
  button("#as-text").hidden = !view;
  setPressed(button("#as-text"), !!view?.text);
  const wasFocused = hadKeys && document.activeElement === frame;
  element("#source").classList.toggle("drawn", isDrawn());
  if (isDrawn() && hadText) frame.focus();
  if (!isDrawn() && wasFocused) element("#source .list").focus();
  if (!view) return;
  observed.checked = view.observed;
  frame.classList.toggle("stopped", view.stopped);
  button('#diagram [data-key="]"]').disabled = !view.lit;
  sheet.hidden = !isCurrent();
  // A key that comes before the next frame must already act on that node.
  if (isCurrent() && reveal !== null) cursor = reveal;
  fetchPicture();
  refresh();
});

function isCurrent() {
  return view?.serial === picture.serial;
}

async function fetchPicture() {
  if (isFetching || !view || isCurrent()) return;
  const wanted = view.serial;
  isFetching = true;
  /** @type {Picture | null} */
  const fresh = await hint("diagram.picture");
  isFetching = false;
  if (fresh && fresh.serial === view?.serial) take(fresh, view.path);
  else if (view?.serial !== wanted) fetchPicture(); // Or else the editor's next view asks again.
}

/**
 * A graph is found as it was left, even after an edit.
 * @param {Picture} fresh
 * @param {string} path
 */
function take(fresh, path) {
  const { x, y, scale } = camera;
  if (isAimed) leftViews.set(picturePath, { x, y, scale, anchor: picture.boxes[cursor]?.anchor });
  const left = leftViews.get(path);
  [picture, picturePath, painted, isAimed] = [fresh, path, new Map(), !!left];
  const kept = fresh.boxes.findIndex((box) => box.anchor === left?.anchor);
  cursor = unrevealed ?? Math.max(kept, 0);
  camera.bounds = boundsOf(fresh.boxes);
  if (left) Object.assign(camera, { x: left.x, y: left.y, scale: left.scale });
  sheet.replaceChildren();
  sheet.hidden = false;
  refresh();
}

/** Put the cursor on the box under the pointer, and say whether there is one. */
function pointAt(/** @type {MouseEvent} */ event) {
  const point = { ...camera.pointAt(event), width: 0, height: 0 };
  const index = picture.boxes.findIndex((box) => overlap(box, point, 2 / camera.scale));
  if (index < 0 || !isCurrent()) return false;
  cursor = index;
  refresh();
  return true;
}

function moveTo(/** @type {number} */ index) {
  cursor = Math.max(Math.min(index, picture.boxes.length - 1), 0);
  camera.reveal(picture.boxes[cursor], true);
}

function refresh() {
  if (!isDrawDue) requestAnimationFrame(draw);
  isDrawDue = true;
}

function draw() {
  if (view && isCurrent() && frame.clientHeight) aim();
  isDrawDue = false;
  if (!view || !isCurrent() || !frame.clientHeight) return;
  const { sight, x, y, scale } = camera;
  const seen = [...picture.boxes.keys()].filter((it) =>
    overlap(picture.boxes[it], sight, OVERHANG),
  );
  const isNear = scale >= NEAR_SCALE && seen.length <= MOST_BOXES;
  drawDiagram(canvas, picture, camera, view, isNear ? [] : seen.map((it) => picture.boxes[it]));
  paintBoxes(isNear ? seen : [], view);
  // On a layer of their own the boxes pan with no repainting, but would zoom blurred.
  sheet.style.willChange = scale === drawnScale ? "transform" : "";
  sheet.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${scale})`;
  if (scale === drawnScale) return; // Writing even the same text would lay the page out.
  drawnScale = scale;
  button('#diagram [data-key="0"]').textContent = `${Number((scale * 100).toPrecision(2))}%`;
}

function aim() {
  const { boxes } = picture;
  if (!isAimed) {
    const events = boxes.filter((box) => box.role === "event");
    camera.begin(events.sort((one, other) => one.y - other.y).at(0) ?? boxes[0] ?? camera.bounds);
  }
  if (unrevealed !== null && unrevealed < boxes.length) camera.reveal(boxes[unrevealed], true);
  camera.pan(0, 0); // The frame, or the graph, may have shrunk.
  [isAimed, unrevealed] = [true, null];
}

/**
 * @param {number[]} indexes
 * @param {Drawn} drawn
 */
function paintBoxes(indexes, { marks, trail }) {
  const before = painted;
  painted = new Map();
  for (const index of indexes) {
    const [own, age] = [marks[index] ?? {}, trail.indexOf(index)];
    const text = JSON.stringify([own, age, index === cursor]);
    let { node, text: old } = before.get(index) ?? {};
    if (!node || old !== text) {
      const fresh = paintBox(picture.boxes[index], own, age);
      if (index === cursor) Object.assign(fresh, { id: CURSOR_ID, ariaSelected: "true" });
      if (node) morph(node, fresh);
      else node = sheet.appendChild(fresh);
    }
    painted.set(index, { node, text });
  }
  for (const [index, { node }] of before) if (!painted.has(index)) node.remove();
}
