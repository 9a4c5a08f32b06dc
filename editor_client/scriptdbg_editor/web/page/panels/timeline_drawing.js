// Painting the timeline on its canvas.

import { block, freshPen, hatch, hueOf, paletteOf, THREAD_HUES, write } from "../canvas.js";
import { HUES } from "../dom.js";

/**
 * @typedef {[
 *   depth: number, start: number, end: number, kind: string, name: string, count: number,
 *   place: number | null, edge: "" | "open" | "partial",
 * ]} Span
 * @typedef {{
 *   thread: number, name: string, top: number, height: number, deeper: number | null, spans: Span[],
 * }} Lane
 * @typedef {{height: number, lanes: Lane[], places: import("../places.js").Spot[]}} Picture
 * @typedef {{
 *   start: number, end: number, width: number, height: number, scroll: number,
 *   chosen: {thread: number, depth: number, start: number} | null,
 * }} Sight
 * @typedef {import("../canvas.js").Pen} Pen
 * @typedef {import("../canvas.js").Palette} Palette
 */

export const GUTTER = 112;
export const AXIS = 20;
export const ROW = 19;

const TICK_PIXELS = 90;
const LEAST_LABELLED = 26;
const LEAST_PALE = 4; // Anything narrower would not be seen in a pale fill.
/** @type {[string, number][]} */
const UNITS = [
  ["s", 1e9],
  ["ms", 1e6],
  ["µs", 1e3],
  ["ns", 1],
];

/** @param {number} nanoseconds */
export function formatTime(nanoseconds) {
  const [unit, size] = unitFor(nanoseconds);
  return `${Number((nanoseconds / size).toPrecision(3))} ${unit}`;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Picture} picture
 * @param {Sight} sight
 */
export function drawTimeline(canvas, picture, sight) {
  const { width, height } = sight;
  const pen = freshPen(canvas, width, height);
  if (!pen) return;
  const palette = paletteOf(canvas);
  drawAxis(pen, palette, sight);
  pen.beginPath();
  pen.rect(0, AXIS, width, height);
  pen.clip();
  const hatches = { wait: hatch(pen, palette.amber, 0.45), gap: hatch(pen, palette.red, 0.6) };
  for (const lane of picture.lanes) {
    const top = AXIS + lane.top * ROW - sight.scroll;
    for (const span of lane.spans) drawSpan(pen, palette, hatches, sight, lane, span, top);
    drawName(pen, palette, lane, top);
    block(pen, palette.line, 0, top + lane.height * ROW - 1, width, 1);
  }
  block(pen, palette.line, GUTTER - 1, 0, 1, height);
}

/**
 * @param {Pen} pen
 * @param {Palette} palette
 * @param {Sight} sight
 */
function drawAxis(pen, palette, sight) {
  const { start, end, width, height } = sight;
  const least = ((end - start) * TICK_PIXELS) / Math.max(width - GUTTER, 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((each) => each * power >= least) ?? 10);
  const [unit, size] = unitFor(end);
  const digits = Math.max(Math.ceil(Math.log10(size / step) - 1e-9), 0);
  for (let time = Math.ceil(start / step) * step; time <= end; time += step) {
    const x = Math.round(xOf(time, sight));
    block(pen, palette.line, x, 0, 1, height, 0.55);
    write(pen, palette.faint, `${(time / size).toFixed(digits)} ${unit}`, x + 4, AXIS / 2, width);
  }
  write(pen, palette.faint, `${formatTime(end - start)} shown`, 8, AXIS / 2, GUTTER - 12);
  block(pen, palette.line, 0, AXIS - 1, width, 1);
}

/**
 * @param {Pen} pen
 * @param {Palette} palette
 * @param {Lane} lane
 * @param {number} top
 */
function drawName(pen, palette, lane, top) {
  // It stays in sight for as long as its lane does.
  const lines = lane.deeper === null ? 1 : 2;
  const y = Math.min(Math.max(top, AXIS), top + (lane.height - lines) * ROW) + ROW / 2;
  const number = lane.thread ? `${lane.thread} ` : "";
  const x = 8 + pen.measureText(number).width;
  write(pen, palette[THREAD_HUES[lane.thread % HUES]], number, 8, y, GUTTER);
  write(pen, palette.ink, lane.name, x, y, GUTTER - x - 4);
  if (lane.deeper !== null)
    write(pen, palette.blue, lane.deeper ? `${lane.deeper} deeper…` : "fold", 8, y + ROW, GUTTER);
}

/**
 * @param {Pen} pen
 * @param {Palette} palette
 * @param {Record<string, CanvasPattern | string>} hatches
 * @param {Sight} sight
 * @param {Lane} lane
 * @param {Span} span
 * @param {number} top
 */
function drawSpan(pen, palette, hatches, sight, lane, span, top) {
  const [depth, start, end, kind, name, count] = span;
  if (end < sight.start || start > sight.end) return; // It is of the picture before a pan.
  const left = Math.min(Math.round(Math.max(xOf(start, sight), GUTTER)), sight.width - 2);
  const right = Math.round(Math.min(xOf(end, sight), sight.width));
  const width = Math.max(right - left - 1, kind === "gap" ? 2 : 1);
  const [y, height] =
    kind === "gap" ? [top + 1, lane.height * ROW - 3] : [top + depth * ROW + 1, ROW - 3];
  const colour = palette[{ wait: "amber", gap: "red" }[kind] ?? hueOf(name)];
  if (width < LEAST_PALE) block(pen, colour, left, y, width, height, 0.75);
  else {
    block(pen, palette.paper, left, y, width, height);
    block(pen, colour, left, y, width, height, kind === "call" ? 0.27 : 0.1);
    if (kind in hatches) block(pen, hatches[kind], left, y, width, height);
    if (start >= sight.start) block(pen, colour, left, y, 1, height);
  }
  if (width >= LEAST_LABELLED && count === 1) {
    const backing = Math.min(pen.measureText(name).width + 6, width - 2);
    if (kind in hatches) block(pen, palette.paper, left + 1, y + 2, backing, ROW - 7, 0.8);
    write(pen, palette.ink, name, left + 4, y + (ROW - 2) / 2, width - 6);
  }
  const { chosen } = sight;
  if (chosen?.thread === lane.thread && chosen.depth === depth && chosen.start === start) {
    pen.strokeStyle = palette.ink;
    pen.strokeRect(left - 0.5, y - 0.5, width + 1, height + 1);
  }
}

/**
 * @param {number} time
 * @param {Sight} sight
 */
function xOf(time, { start, end, width }) {
  return GUTTER + ((time - start) / (end - start)) * (width - GUTTER);
}

/** @param {number} nanoseconds */
function unitFor(nanoseconds) {
  return UNITS.find(([, size]) => nanoseconds >= size) ?? UNITS[UNITS.length - 1];
}
