// Painting the flame graph on its canvas.

import { block, freshPen, hatch, hueOf, paletteOf, write } from "../canvas.js";
import { formatTime } from "./timeline_drawing.js";

/**
 * @typedef {{
 *   name: string, section: boolean, matches: boolean,
 *   where: {path: string, line: number, place: string} | null,
 * }} Timed A section or a function.
 * @typedef {{
 *   key: number, kind: "caller" | "call" | "rest" | "wait", depth: number, left: number,
 *   width: number, what: number | null, calls: number, own: number, waiting: number, total: number,
 * }} Block A `rest` or a `wait` has the key and the `what` of the call above it.
 * @typedef {{height: number, total: number, blocks: Block[], what: Timed[]}} Picture
 * @typedef {{
 *   width: number, height: number, scroll: number, title: string, marked: (Block | undefined)[],
 * }} Sight
 */

export const ROW = 19;

const LEAST_LABELLED = 24;
const LEAST_PALE = 4; // Anything narrower would not be seen in a pale fill.

/**
 * @param {Block} each
 * @param {Picture} picture
 * @param {string} title That of the root.
 */
export function labelOf(each, picture, title) {
  if (each.kind === "wait") return "waiting";
  if (each.kind === "rest") return `${each.calls.toLocaleString()} more`;
  return each.what === null ? title : picture.what[each.what].name;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Picture} picture
 * @param {Sight} sight
 */
export function drawFlame(canvas, picture, sight) {
  const pen = freshPen(canvas, sight.width, sight.height);
  if (!pen) return;
  const palette = paletteOf(canvas);
  const stripes = hatch(pen, palette.amber, 0.55);
  const namesakes = repeated(picture.what.map(({ name }) => name));
  for (const each of picture.blocks) {
    const [x, y, width, height] = boundsOf(each, sight);
    const timed = each.what === null ? null : picture.what[each.what];
    const isWait = each.kind === "wait";
    const isVivid = isWait ? timed?.matches : each.kind === "call" && timed?.matches;
    const colour =
      palette[
        !isVivid ? "faint" : isWait ? "amber" : hueOf(`${timed?.name}${timed?.where?.place}`)
      ];
    const alpha = isWait || !isVivid ? 0.14 : 0.3;
    block(pen, colour, x, y, width, height, width < LEAST_PALE ? 2 * alpha : alpha);
    if (isWait) block(pen, stripes, x, y, width, height, isVivid ? 1 : 0.4);
    else if (isVivid && timed?.section) block(pen, colour, x, y + height - 2, width, 2);
    if (width < LEAST_LABELLED) continue;
    const name = labelOf(each, picture, sight.title);
    const isNamed = each.kind === "call" || each.kind === "caller";
    const place = isNamed && namesakes.has(name) && timed?.where?.place.split("/").at(-1);
    const wordings = [
      [name, place, formatTime(each.total)],
      [name, place],
    ];
    const label =
      wordings
        .map((words) => words.filter(Boolean).join(" · "))
        .find((text) => pen.measureText(text).width <= width - 6) ?? name;
    const backing = Math.min(pen.measureText(label).width + 6, width - 2);
    if (isWait) block(pen, palette.paper, x + 1, y + 2, backing, height - 4, 0.85);
    write(pen, isVivid ? palette.ink : palette.faint, label, x + 4, y + ROW / 2, width - 6);
  }
  pen.strokeStyle = palette.ink;
  for (const each of sight.marked) {
    if (!each) continue;
    const [x, y, width, height] = boundsOf(each, sight);
    pen.strokeRect(x + 0.5, y + 0.5, width - 1, height - 1);
  }
}

/** Every script has its `_process`, and those are told apart by their places. */
function repeated(/** @type {string[]} */ names) {
  return new Set(names.toSorted().filter((name, index, sorted) => name === sorted[index + 1]));
}

/**
 * @param {Block} each
 * @param {Sight} sight
 */
function boundsOf({ depth, left, width }, sight) {
  const [start, end] = [left, left + width].map((share) => Math.round(share * sight.width));
  return [start, depth * ROW - sight.scroll + 1, Math.max(end - start - 1, 1), ROW - 1];
}
