// One node of a graph, with its marks.

import { make } from "../dom.js";
import { icon } from "../icons.js";
import { paintDot } from "./breakpoints.js";
import { paintMarkers } from "./thread_markers.js";

/**
 * @typedef {{name: string, flow: boolean, wired: boolean, value: string | null}} Pin
 * @typedef {import("./diagram_camera.js").Area & {
 *   anchor: string, name: string, title: string, kind: string, line: number, stops: boolean,
 *   role: "event" | "control" | "action" | "value", inputs: Pin[], outputs: Pin[],
 * }} Box
 * @typedef {[lane: number, start: number, end: number]} Route
 * @typedef {{
 *   source: number, target: number, from: number, to: number, flow: boolean, route: Route | null,
 * }} Wire
 * @typedef {{serial: number, boxes: Box[], wires: Wire[]}} Picture
 * @typedef {import("./thread_markers.js").Marked & {
 *   breakpoint?: import("./breakpoints.js").Breakpoint, current?: "top" | "caller",
 *   values?: Record<string, string>, fault?: string, last?: string,
 * }} Marks
 */

/**
 * @param {Box} box
 * @param {Marks} marks
 * @param {number} age How many nodes ago it ran, or -1.
 */
export function paintBox(box, marks, age) {
  const { breakpoint, current, fault, last } = marks;
  const offer = box.stops
    ? "Click for a breakpoint, or right-click for one with a condition"
    : "The program cannot stop here";
  const states = [current && "current", breakpoint && `breakpoint ${breakpoint.state}`, fault];
  const values = new Map(Object.entries(marks.values ?? {}));
  const node = make(
    `div.box.${box.role}.${fault ? "faulty" : ""}`,
    {
      role: "option",
      title: `${box.title}  #${box.name}  (${box.kind})\n${breakpoint?.tooltip ?? offer}`,
      "aria-label": [box.title, box.name, ...states].filter(Boolean).join(", "),
      "data-anchor": box.anchor,
      "data-current": current,
      "data-age": age >= 0 && age,
    },
    make(
      "div.head",
      {},
      breakpoint ? paintDot(breakpoint) : make("span.dot"),
      make("b", {}, box.title),
      make("small", {}, box.name),
      box.stops && make("span.run", { title: "Run to this node (Ctrl+F10)" }, icon("advance")),
    ),
    make(
      "div.pins",
      {},
      make("div.inputs", {}, ...box.inputs.map((pin) => paintPin(pin, values.get(pin.name)))),
      make("div.outputs", {}, ...box.outputs.map((pin) => paintPin(pin))),
    ),
    make(
      "div.above",
      {},
      last && make("span.last", { title: `${last} last ran this node` }, last),
      paintMarkers(marks),
    ),
    fault && make("div.fault", { title: fault }, fault),
  );
  const { x, y, width, height } = box;
  node.style.cssText = `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px`;
  if (age >= 0) node.style.setProperty("--age", `${age}`);
  return node;
}

/**
 * @param {Pin} pin
 * @param {string} [held] Its value at this stop.
 */
function paintPin({ name, flow, wired, value }, held) {
  const isHeld = !flow && held !== undefined && (wired || held !== value);
  return make(
    `div.pin.${flow ? "flow" : "data"}.${wired ? "wired" : ""}`,
    { "data-pin": name },
    make("span.name", {}, name),
    isHeld
      ? make("span.slot", {}, make("code.reading", { title: `${name} is ${held}` }, held))
      : value !== null && make("code.literal", { title: value }, value),
  );
}
