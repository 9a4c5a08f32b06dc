// A cycle of threads and locks, laid clockwise around the edge of a grid as wide as there is room for.

import { make } from "../dom.js";
import { icon } from "../icons.js";
import { spotLink, threadLink } from "./finding_links.js";

/**
 * A thread, and what it waits for. With no `holding`, that is the next thread's own doing.
 * @typedef {import("../places.js").Who & {
 *   where: import("../places.js").Spot | null, resource: string,
 *   holding: import("./findings.js").Holding | null,
 * }} Link
 */

const LEAST_NODE = 94;
const EASY_NODE = 130; // Names are cut short only to get a third column.
const ARROW = 56; // These two are as in dock.css.
const PADDING = 24;

/**
 * @param {Link[]} links
 * @param {number} width
 * @param {boolean} isPast The threads did not meet this time.
 */
export function paintCycle(links, width, isPast) {
  const nodes = links.flatMap((link) => [
    { node: paintThread(link, isPast), says: isPast ? "then took" : "waits for", kind: "wait" },
    { node: paintResource(link), says: link.holding ? "held by" : "needs", kind: "hold" },
  ]);
  const fitting = (/** @type {number} */ node) =>
    Math.floor((width - PADDING + ARROW) / (node + ARROW));
  const cells = around(
    links.length,
    Math.max(fitting(EASY_NODE), Math.min(fitting(LEAST_NODE), 3)),
  );
  const parts = nodes.flatMap(({ node, says, kind }, index) => {
    const [[x, y], [toX, toY]] = [cells[index], cells[(index + 1) % cells.length]];
    const way = toX > x ? "right" : toX < x ? "left" : toY > y ? "down" : "up";
    const arrow = make(`div.arrow.${kind}`, { "data-way": way }, make("span", {}, says));
    // Nodes take the odd tracks, and arrows those between them.
    return [place(node, 2 * x + 1, 2 * y + 1), place(arrow, x + toX + 1, y + toY + 1)];
  });
  const label = `A cycle of ${links.length} ${links.length === 1 ? "thread" : "threads"}`;
  return make(
    "div.cycle",
    { role: "group", "aria-label": label, "data-size": links.length },
    ...parts,
  );
}

/**
 * The cells on the edge of a grid, twice as many as there are threads.
 * @param {number} threads
 * @param {number} fitting How many columns there is room for.
 * @returns {[number, number][]}
 */
function around(threads, fitting) {
  const columns = Math.max(Math.min(fitting, threads), 2);
  const [right, bottom] = [columns - 1, threads + 1 - columns];
  return Array.from({ length: 2 * threads }, (_, step) => {
    if (step <= right) return [step, 0];
    if (step <= right + bottom) return [right, step - right];
    if (step <= 2 * right + bottom) return [2 * right + bottom - step, bottom];
    return [0, 2 * (right + bottom) - step];
  });
}

/**
 * @param {HTMLElement} part
 * @param {number} column
 * @param {number} row
 */
function place(part, column, row) {
  part.style.gridArea = `${row} / ${column}`;
  return part;
}

/**
 * @param {Link} link
 * @param {boolean} isPast
 */
function paintThread(link, isPast) {
  return make(
    "div.node.thread",
    {},
    threadLink(link),
    link.where && spotLink(link.where, isPast ? "It took the next lock at " : "It waits at "),
  );
}

/** @param {Link} link */
function paintResource({ holding, resource }) {
  if (!holding) return make("div.node.resource", { title: resource }, make("p", {}, resource));
  return make(
    "div.node.resource",
    {},
    make("span.name", { title: resource }, icon("lock"), make("span", {}, holding.lock)),
    holding.where && spotLink(holding.where, "It was taken at "),
  );
}
