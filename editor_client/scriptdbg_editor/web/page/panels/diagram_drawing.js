// What lies under a diagram's boxes: its wires, and from afar plain blocks in their place.

import { block, freshPen, paletteOf } from "../canvas.js";
import { boundsOf, overlap } from "./diagram_camera.js";

/**
 * @typedef {import("./diagram_box.js").Picture} Picture
 * @typedef {import("./diagram_box.js").Box} Box
 * @typedef {import("./diagram_camera.js").Camera} Camera
 * @typedef {import("../canvas.js").Pen} Pen
 * @typedef {import("../canvas.js").Palette} Palette
 * @typedef {{marks: Record<number, import("./diagram_box.js").Marks>, trail: number[]}} Marking
 */

const HUES = { event: "green", control: "purple", action: "blue", value: "teal" }; // As in diagram.css.
const MOST_BEND = 120;
const BEACON_PIXELS = 4;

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
  pen.transform(scale, 0, 0, scale, camera.x, camera.y);
  drawWires(pen, palette, picture, camera, marking.trail);
  for (const { role, x, y, width, height } of blocks) {
    const least = 1.5 / scale;
    block(pen, palette[HUES[role]], x, y, Math.max(width, least), Math.max(height, least), 0.55);
  }
  if (blocks.length) drawBeacons(pen, palette, picture, scale, marking);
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
    if (!overlap(boundsOf([source, target]), sight, MOST_BEND)) continue;
    const age = trail.indexOf(wire.target);
    // Between two nodes that ran in turn come those that gave the second its values.
    const before = trail.slice(age + 1).find((each) => !wire.flow || boxes[each].role !== "value");
    const isLit = wire.flow && age >= 0 && before === wire.source;
    pen.strokeStyle = isLit ? palette.amber : wire.flow ? palette.faint : palette.teal;
    pen.globalAlpha = wire.flow ? 1 : 0.7;
    pen.lineWidth = Math.max(isLit ? 3.5 : wire.flow ? 2 : 1.4, 0.6 / scale);
    pen.beginPath();
    curve(pen, source.x + source.width, source.y + wire.from, target.x, target.y + wire.to);
    pen.stroke();
  }
  pen.globalAlpha = 1;
}

/**
 * One that goes backwards swings round above, where it is not hidden by its own boxes.
 * @param {Pen} pen
 * @param {number} x0
 * @param {number} y0
 * @param {number} x1
 * @param {number} y1
 */
function curve(pen, x0, y0, x1, y1) {
  pen.moveTo(x0, y0);
  if (x1 >= x0) {
    const bend = Math.min(Math.max((x1 - x0) / 2, Math.abs(y1 - y0) / 3), MOST_BEND);
    return pen.bezierCurveTo(x0 + bend, y0, x1 - bend, y1, x1, y1);
  }
  const [swing, rise] = [36, 50];
  const level = Math.abs(y1 - y0) > 2 * rise ? (y0 + y1) / 2 : Math.min(y0, y1) - rise;
  pen.bezierCurveTo(x0 + swing, y0, x0 + swing, level, x0, level);
  pen.lineTo(x1, level);
  pen.bezierCurveTo(x1 - swing, level, x1 - swing, y1, x1, y1);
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
