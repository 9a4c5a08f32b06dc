// The trace's timeline: zooming, panning and pointing. The editor gives the spans that are in sight.

import { onNewLook, placeTip } from "../canvas.js";
import { button, element, fill, find, make } from "../dom.js";
import { hint } from "../editor.js";
import { describeKey } from "../keys.js";
import { showSpot } from "../places.js";
import { AXIS, drawTimeline, formatTime, GUTTER, ROW } from "./timeline_drawing.js";

/**
 * @typedef {import("./timeline_drawing.js").Picture} Picture
 * @typedef {import("./timeline_drawing.js").Span} Span
 */

const SHORTEST = 1000; // In nanoseconds, as all times here.
const ZOOM = 2;
const WHEEL_PIXELS = 300; // So far zooms by that much.
const SLIP_PIXELS = 3; // A press that moves no further is a click, and a span this near is hit.

const box = element("#timeline");
const canvas = find("canvas", HTMLCanvasElement, box);
const filler = element("#timeline > div");
const tip = element("#span-tip");

let whole = { start: 0, end: 0, version: -1 };
/** @type {{start: number, end: number} | null} With none, it shows all, and follows what comes. */
let zoomed = null;
/** @type {Picture} */
let picture = { height: 0, lanes: [], places: [] };
/** @type {{thread: number, depth: number, start: number} | null} */
let chosen = null;
/** @type {Set<number>} */
const unfolded = new Set();
let asked = "";
let isAsking = false;
let isDrawDue = false;
let hasDragged = false;

/** @param {typeof whole} trace */
export function showTimeline({ start, end, version }) {
  if (end < whole.end || (zoomed && zoomed.end < start)) zoomed = chosen = null;
  whole = { start, end, version };
  refresh();
}

onNewLook(box, refresh);
box.onscroll = refresh;

button("#zoom [data-icon=plus]").onclick = () => zoom(1 / ZOOM);
button("#zoom [data-icon=minus]").onclick = () => zoom(ZOOM);
button("#zoom [data-icon=fit]").onclick = () => zoom(Infinity);
describeKey("+, -, 0, Arrows", "On the timeline: zoom in, zoom out, show all, pan");
box.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const factor = { "+": 1 / ZOOM, "=": 1 / ZOOM, "-": ZOOM, 0: Infinity }[event.key];
  const way = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (factor) zoom(factor);
  else if (way) pan((way * width()) / 5);
  else return;
  event.preventDefault();
});

canvas.addEventListener("wheel", (event) => {
  if (event.offsetX < GUTTER) return; // Over the names, it scrolls.
  event.preventDefault();
  const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : ROW;
  const [across, along] = [event.deltaX * scale, event.deltaY * scale];
  if (event.shiftKey || Math.abs(across) > Math.abs(along)) pan(across || along);
  else zoom(ZOOM ** (along / WHEEL_PIXELS), (event.offsetX - GUTTER) / width());
});
canvas.addEventListener("pointerdown", (down) => {
  let last = down;
  hasDragged = false;
  canvas.setPointerCapture(down.pointerId);
  canvas.onpointermove = (event) => {
    hasDragged ||= Math.hypot(event.x - down.x, event.y - down.y) > SLIP_PIXELS;
    if (!hasDragged) return;
    box.scrollTop += last.y - event.y;
    pan(last.x - event.x);
    last = event;
  };
});
canvas.onpointermove = describe;
canvas.onlostpointercapture = () => (canvas.onpointermove = describe);
canvas.onpointerleave = () => (tip.hidden = true);
canvas.addEventListener("click", (event) => {
  const { lane, span } = hitBy(event);
  if (hasDragged || !lane) return;
  if (span) {
    const [depth, start, , , , , place] = span;
    chosen = { thread: lane.thread, depth, start };
    hint("trace.choose_at", { thread: lane.thread, time: start });
    if (place !== null) showSpot(picture.places[place]);
  } else if (event.offsetX < GUTTER && !unfolded.delete(lane.thread)) unfolded.add(lane.thread);
  refresh();
});
canvas.addEventListener("dblclick", (event) => {
  const { span } = hitBy(event);
  if (!span) return;
  const length = Math.max((span[2] - span[1]) * 1.2, SHORTEST);
  look((span[1] + span[2] - length) / 2, length);
});

function width() {
  return Math.max(box.clientWidth - GUTTER, 1);
}

function range() {
  return zoomed ?? { start: whole.start, end: Math.max(whole.end, whole.start + SHORTEST) };
}

/**
 * @param {number} factor Of the stretch that is shown.
 * @param {number} anchor The share of the width at which time stays put.
 */
function zoom(factor, anchor = 0.5) {
  const { start, end } = range();
  const length = Math.max((end - start) * factor, SHORTEST);
  look(start + (end - start - length) * anchor, length);
}

/** @param {number} pixels */
function pan(pixels) {
  const { start, end } = range();
  if (zoomed) look(start + ((end - start) * pixels) / width(), end - start);
}

/**
 * @param {number} from
 * @param {number} length
 */
function look(from, length) {
  const start = Math.max(Math.min(from, whole.end - length), whole.start);
  zoomed = length < whole.end - whole.start ? { start, end: start + length } : null;
  tip.hidden = true;
  refresh();
}

/** Draw what we have at once, and ask for what is now in sight. */
function refresh() {
  if (!isDrawDue) requestAnimationFrame(draw);
  isDrawDue = true;
}

function draw() {
  isDrawDue = false;
  if (!box.clientHeight) return;
  const { start, end } = range();
  filler.style.height = `${Math.max(picture.height * ROW + AXIS - box.clientHeight, 0)}px`;
  drawTimeline(canvas, picture, {
    start,
    end,
    width: box.clientWidth,
    height: box.clientHeight,
    scroll: box.scrollTop,
    chosen,
  });
  Object.assign(box.dataset, { start: Math.floor(start), end: Math.ceil(end) });
  fetchSpans();
}

/** One request at a time, so that a drag or a flood queues nothing up. */
async function fetchSpans() {
  const { start, end } = range();
  const sight = {
    start: Math.floor(start),
    end: Math.ceil(end),
    pixels: width(),
    top: Math.floor(box.scrollTop / ROW),
    rows: Math.ceil(box.clientHeight / ROW) + 1,
    unfolded: [...unfolded],
  };
  const wanted = JSON.stringify([sight, whole.version]);
  box.ariaBusy = `${isAsking || wanted !== asked}`;
  if (isAsking || wanted === asked) return;
  [isAsking, asked] = [true, wanted];
  picture = (await hint("trace.draw", sight)) ?? picture;
  isAsking = false;
  refresh();
}

/** @param {MouseEvent} event */
function hitBy({ offsetX, offsetY }) {
  const row = offsetY < AXIS ? -1 : Math.floor((offsetY - AXIS + box.scrollTop) / ROW);
  const lane = picture.lanes.find(({ top, height }) => top <= row && row < top + height);
  if (!lane || offsetX < GUTTER) return { lane };
  const { start, end } = range();
  const perPixel = (end - start) / width();
  const time = start + (offsetX - GUTTER) * perPixel;
  const distance = (/** @type {Span} */ span) => Math.max(span[1] - time, time - span[2], 0);
  const near = lane.spans.filter(
    (span) =>
      (span[0] === row - lane.top || span[3] === "gap") && distance(span) <= SLIP_PIXELS * perPixel,
  );
  return { lane, span: near.sort((a, b) => distance(a) - distance(b)).at(0) };
}

/** @param {PointerEvent} event */
function describe(event) {
  const { lane, span } = hitBy(event);
  const isOnName = event.offsetX < GUTTER;
  canvas.title = lane && isOnName ? `Thread ${lane.thread} (${lane.name})` : "";
  canvas.classList.toggle("pointing", Boolean(span || (isOnName && lane && lane.deeper !== null)));
  tip.hidden = !span;
  if (!span) return;
  const [, start, end, kind, name, count, place, edge] = span;
  const length = `${edge ? "at least " : ""}${formatTime(end - start)}${edge === "open" ? ", not over" : ""}`;
  const title = kind === "wait" ? `wait for ${name}` : name;
  const facts = [length, place !== null && picture.places[place].place];
  fill(tip, [
    make(
      "div.name",
      {},
      title,
      count > 1 && kind !== "gap" && ` and ${(count - 1).toLocaleString()} more`,
    ),
    make("div.note", {}, facts.filter(Boolean).join(" · ")),
  ]);
  placeTip(tip, event);
}
