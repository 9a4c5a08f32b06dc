// Where the arrows lead in a diagram.

import { middleOf } from "./diagram_camera.js";

/** @type {Record<string, [across: number, down: number]>} */
export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

const ASIDE_COST = 1.5; // A node that is straight ahead is preferred to a nearer one that is not.

/**
 * Left and right follow a wire, control's before a value's. Otherwise it is the nearest that way.
 * @param {import("./diagram_box.js").Picture} picture
 * @param {number} index
 * @param {[number, number]} way
 */
export function neighbour({ boxes, wires }, index, [across, down]) {
  const ahead = wires.filter((it) => across && (across > 0 ? it.source : it.target) === index);
  const wire = ahead.find((each) => each.flow) ?? ahead.at(0);
  if (wire) return across > 0 ? wire.target : wire.source;
  const from = middleOf(boxes[index]);
  let [best, least] = [index, Infinity];
  boxes.forEach((box, other) => {
    const to = middleOf(box);
    const [x, y] = [to.x - from.x, to.y - from.y];
    const along = x * across + y * down;
    const cost = along + ASIDE_COST * Math.abs(x * down + y * across);
    const isClear = along > (across ? box.width : box.height) / 2;
    if (isClear && cost < least) [best, least] = [other, cost];
  });
  return best;
}
