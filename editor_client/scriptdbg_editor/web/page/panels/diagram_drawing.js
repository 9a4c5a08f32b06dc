// What lies under a diagram's boxes: its wires, and from afar plain blocks in their place.

import { block, freshPen, paletteOf } from "../canvas.js";
import { boundsOf, overlap } from "./diagram_camera.js";

/**
 * @typedef {import("./diagram_box.js").Picture} Picture
 * @typedef {import("./diagram_box.js").Box} Box
 * @typedef {import("./diagram_camera.js").Camera} Camera
 * @typedef {import("../canvas.js").Pen} Pen
 * @typedef {import("../canvas.js").Palette} Palette
 * @typedef {[x: number, y: number]} Point
 * @typedef {{marks: Record<number, import("./diagram_box.js").Marks>, trail: number[]}} Marking
 */

const HUES = { event: "green", control: "purple", action: "blue", value: "teal" }; // As in diagram.css.
const MOST_BEND = 120;
const SWING = 30;
const DETOUR = 250; // How far a wire may stray from its boxes.
const BEACON_PIXELS = 4;
const DOT_PITCH = 24;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Picture} picture
 * @param {Camera} camera
 * @param {Marking} marking
 * @param {Box[]} blocks
 */
export function drawDiagram(canvas, picture, camera, marking, blocks) {
  const { frame, scale } = camera;
  const pen = freshPen(canvas, frame.clientWidth, frame.clientHeight);
  if (!pen) return;
  const palette = paletteOf(canvas);
  drawDots(pen, palette, camera);
  pen.transform(scale, 0, 0, scale, camera.x, camera.y);
  drawWires(pen, palette, picture, camera, marking.trail);
  for (const { role, x, y, width, height } of blocks) {
    const least = 1.5 / scale;
    block(pen, palette[HUES[role]], x, y, Math.max(width, least), Math.max(height, least), 0.55);
  }
  if (blocks.length) drawBeacons(pen, palette, picture, scale, marking);
}

/**
 * They show a pan where there is nothing else. Every other one goes as they get close.
 * @param {Pen} pen
 * @param {Palette} palette
 * @param {Camera} camera
 */
function drawDots(pen, palette, { x, y, scale, frame: { clientWidth, clientHeight } }) {
  const pitch = DOT_PITCH * scale * 2 ** Math.max(Math.ceil(-Math.log2(scale)), 0);
  pen.fillStyle = palette.line;
  for (let left = x % pitch; left < clientWidth; left += pitch)
    for (let top = y % pitch; top < clientHeight; top += pitch)
      pen.fillRect(Math.round(left), Math.round(top), 1.5, 1.5);
}

/**
 * @param {Pen} pen
 * @param {Palette} palette
 * @param {Picture} picture
 * @param {Camera} camera
 * @param {number[]} trail
 */
function drawWires(pen, palette, { boxes, wires }, { sight, scale }, trail) {
  for (const wire of wires) {
    const [source, target] = [boxes[wire.source], boxes[wire.target]];
    if (!overlap(boundsOf([source, target]), sight, DETOUR)) continue;
    const age = trail.indexOf(wire.target);
    const isLit = wire.flow && age >= 0 && trail.includes(wire.source, age + 1);
    pen.strokeStyle = isLit ? palette.amber : wire.flow ? palette.faint : palette.teal;
    pen.globalAlpha = wire.flow ? 1 : 0.7;
    pen.lineWidth = Math.max(isLit ? 3.5 : wire.flow ? 2 : 1.4, 0.6 / scale);
    pen.beginPath();
    trace(
      pen,
      [source.x + source.width, source.y + wire.from],
      [target.x, target.y + wire.to],
      wire.route,
    );
    pen.stroke();
  }
  pen.globalAlpha = 1;
}

/**
 * @param {Pen} pen
 * @param {Point} from
 * @param {Point} to
 * @param {import("./diagram_box.js").Route | null} route
 */
function trace(pen, from, to, route) {
  pen.moveTo(...from);
  if (!route) return curve(pen, from, to);
  const [lane, start, end] = route;
  const isBackwards = to[0] < from[0];
  if (isBackwards) pen.bezierCurveTo(start + SWING, from[1], start + SWING, lane, start, lane);
  else curve(pen, from, [start, lane]);
  pen.lineTo(end, lane);
  if (isBackwards) pen.bezierCurveTo(end - SWING, lane, end - SWING, to[1], ...to);
  else curve(pen, [end, lane], to);
}

/**
 * It is level at both ends.
 * @param {Pen} pen
 * @param {Point} from
 * @param {Point} to
 */
function curve(pen, [x0, y0], [x1, y1]) {
  const bend = Math.min(Math.abs(x1 - x0) * 0.7, MOST_BEND);
  pen.bezierCurveTo(x0 + bend, y0, x1 - bend, y1, x1, y1);
}

/**
 * Marks that keep their size however far out one zooms.
 * @param {Pen} pen
 * @param {Palette} palette
 * @param {Picture} picture
 * @param {number} scale
 * @param {Marking} marking
 */
function drawBeacons(pen, palette, { boxes }, scale, { marks, trail }) {
  const reach = BEACON_PIXELS / scale;
  const ring = (/** @type {Box} */ { x, y, width, height }, /** @type {string} */ colour) => {
    Object.assign(pen, { strokeStyle: colour, lineWidth: 2 / scale });
    pen.strokeRect(x - reach, y - reach, width + 2 * reach, height + 2 * reach);
  };
  if (trail.length) ring(boxes[trail[0]], palette.amber);
  for (const [index, { current, breakpoint }] of Object.entries(marks)) {
    const box = boxes[Number(index)];
    if (current) ring(box, current === "top" ? palette.amber : palette.blue);
    if (!breakpoint) continue;
    pen.fillStyle = breakpoint.enabled ? palette.red : palette.faint;
    pen.beginPath();
    pen.arc(box.x, box.y, reach, 0, 2 * Math.PI);
    pen.fill();
  }
}
