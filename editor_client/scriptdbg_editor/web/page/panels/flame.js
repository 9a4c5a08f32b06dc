// The flame graph: pointing, zooming and its keys. The editor gives the blocks that are in sight.

import { onNewLook, placeTip } from "../canvas.js";
import { button, element, fill, find, make } from "../dom.js";
import { hint, tell } from "../editor.js";
import { describeKey } from "../keys.js";
import { showSpot } from "../places.js";
import { drawFlame, labelOf, ROW } from "./flame_drawing.js";
import { formatTime } from "./timeline_drawing.js";

/** @typedef {import("./flame_drawing.js").Block} Block */

const MARGIN_ROWS = 10; // Beyond each edge, so that a key or a short scroll finds its blocks there.

const box = element("#flame");
const canvas = find("canvas", HTMLCanvasElement, box);
const filler = element("#flame > div");
const reading = element("#flame-reading");
const spoken = element("#profiler [role=status]");
const tip = element("#flame-tip");
const unzoom = button("#profiler [data-icon=fit]");

/** @type {import("./flame_drawing.js").Picture} */
let picture = { height: 0, total: 0, blocks: [], what: [] };
let whole = { version: -1, title: "" };
/** @type {Block | undefined} The one that keys act on, perhaps as an earlier picture had it. */
let cursor;
/** @type {PointerEvent | undefined} */
let pointer;
let asked = "";
let isAsking = false;
let isDrawDue = false;

/**
 * @param {boolean} isShown
 * @param {number} version
 * @param {boolean} isZoomed
 * @param {string} title
 */
export function showFlame(isShown, version, isZoomed, title) {
  box.hidden = unzoom.hidden = !isShown;
  unzoom.disabled = !isZoomed;
  whole = { version, title };
  refresh();
}

onNewLook(box, refresh);
box.onscroll = refresh;
box.onfocus = () => moveTo(atCursor());
box.onblur = refresh;
unzoom.onclick = () => tell("profiler.zoom");
canvas.addEventListener("pointermove", pointAt);
canvas.addEventListener("pointerleave", () => pointAt(undefined));
canvas.addEventListener("click", (event) => choose(hitBy(event)));

describeKey("Arrows, Enter, Escape, 0", "On the flame graph: move, zoom in, zoom out, show all");
box.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const here = atCursor();
  if (event.key === "Escape" || event.key === "Backspace") tell("profiler.zoom_out");
  else if (event.key === "0") tell("profiler.zoom");
  else if (event.key === "Enter") choose(here);
  else if (event.key.startsWith("Arrow") && here) moveTo(beside(here, event.key) ?? here, true);
  else return;
  event.preventDefault();
});

/** @param {PointerEvent | undefined} event */
function pointAt(event) {
  pointer = event;
  refresh();
}

/** @param {Block | undefined} each */
function choose(each) {
  if (!each) return;
  moveTo(each);
  tell("profiler.zoom", { key: each.key });
  if (each.what !== null) showSpot(picture.what[each.what].where);
}

function atCursor() {
  const isCall = (/** @type {Block} */ each) => each.kind.startsWith("call");
  const isSame = (/** @type {Block} */ each) =>
    each.key === cursor?.key && (each.kind === cursor.kind || (isCall(each) && isCall(cursor)));
  return (
    picture.blocks.find(isSame) ?? picture.blocks.find(({ depth }) => depth * ROW >= box.scrollTop)
  );
}

/**
 * Up is the caller, and down the widest callee.
 * @param {Block} here
 * @param {string} arrow
 */
function beside(here, arrow) {
  const depth = here.depth + ({ ArrowUp: -1, ArrowDown: 1 }[arrow] ?? 0);
  const level = picture.blocks.filter((each) => each.depth === depth);
  if (arrow === "ArrowUp") return level.find((each) => covers(each, middleOf(here)));
  if (arrow === "ArrowDown")
    return level
      .filter((each) => covers(here, middleOf(each)))
      .sort((a, b) => b.width - a.width)[0];
  return level[level.indexOf(here) + (arrow === "ArrowLeft" ? -1 : 1)];
}

const middleOf = (/** @type {Block} */ { left, width }) => left + width / 2;
const covers = (/** @type {Block} */ { left, width }, /** @type {number} */ share) =>
  left <= share && share < left + width;

/** A screen reader is told only here, and so not at each refresh. */
function moveTo(/** @type {Block | undefined} */ each, isRevealed = false) {
  if (!each) return;
  cursor = each;
  spoken.textContent = factsOf(each).join(". ");
  const top = each.depth * ROW;
  if (isRevealed)
    box.scrollTop = Math.min(Math.max(box.scrollTop, top + ROW - box.clientHeight), top);
  refresh();
}

/** @param {MouseEvent} event */
function hitBy({ x, y }) {
  const bounds = canvas.getBoundingClientRect();
  const depth = Math.floor((y - bounds.top + box.scrollTop) / ROW);
  const share = (x - bounds.left) / bounds.width;
  return picture.blocks.find((each) => each.depth === depth && covers(each, share));
}

/** Its name, and then lines of figures. */
function factsOf(/** @type {Block} */ each) {
  const timed = each.what === null ? null : picture.what[each.what];
  const label = labelOf(each, picture, whole.title);
  const share = `${Number(((100 * each.total) / (picture.total || 1)).toPrecision(3))}% of all`;
  const total = `${formatTime(each.total)}, ${share}`;
  if (each.kind === "wait")
    return [`${timed?.name} waiting`, total, "On locks, semaphores and joins"];
  if (each.kind === "rest") return [`${label}, too narrow to draw`, total];
  if (!timed) return [label, formatTime(each.total)];
  const figures = [
    `${each.calls.toLocaleString()} ${each.calls === 1 ? "call" : "calls"}`,
    `own ${formatTime(each.own)}`,
    each.waiting && `waiting ${formatTime(each.waiting)}`,
  ];
  return [
    label,
    `total ${total}`,
    figures.filter(Boolean).join(", "),
    timed.where?.place ?? "A section",
  ];
}

/** Draw what we have at once, and ask for what is now in sight. */
function refresh() {
  box.ariaBusy = "true";
  if (!isDrawDue) requestAnimationFrame(draw);
  isDrawDue = true;
}

function draw() {
  isDrawDue = false;
  const { clientWidth: width, clientHeight: height } = box;
  const pointed = pointer && height ? hitBy(pointer) : undefined;
  const keyed = box.matches(":focus-visible") ? atCursor() : undefined;
  showTip(pointed);
  reading.hidden = !keyed;
  reading.textContent = keyed ? factsOf(keyed).join(" · ") : "";
  if (!height) return;
  filler.style.height = `${Math.max(picture.height * ROW + 1 - height, 0)}px`;
  const marked = [pointed, keyed];
  drawFlame(canvas, picture, { width, height, scroll: box.scrollTop, title: whole.title, marked });
  fetchBlocks();
}

/** @param {Block | undefined} pointed */
function showTip(pointed) {
  canvas.classList.toggle("pointing", Boolean(pointed));
  tip.hidden = !pointed;
  if (!pointed || !pointer) return;
  fill(
    tip,
    factsOf(pointed).map((text, index) => make(index ? "div.note" : "div.name", {}, text)),
  );
  placeTip(tip, pointer);
}

/** One request at a time, so that a scroll or a flood queues nothing up. */
async function fetchBlocks() {
  const sight = {
    pixels: box.clientWidth,
    top: Math.floor(box.scrollTop / ROW) - MARGIN_ROWS,
    rows: Math.ceil(box.clientHeight / ROW) + 2 * MARGIN_ROWS,
  };
  const wanted = JSON.stringify([sight, whole.version]);
  box.ariaBusy = `${isAsking || wanted !== asked}`;
  if (isAsking || wanted === asked) return;
  [isAsking, asked] = [true, wanted];
  picture = (await hint("profiler.draw", sight)) ?? picture;
  isAsking = false;
  refresh();
}
