// One graph's picture: the minimum, mean and maximum of each point, and the scale.

import { make } from "../dom.js";

/**
 * @typedef {[min: number, mean: number, max: number, count: number]} Figures
 * @typedef {{unit: string, step: number, points: (Figures | null)[], overall: Figures | null}} Plot
 */

const SVG = "http://www.w3.org/2000/svg";
const HEIGHT = 1000;
const ROUND_NUMBERS = [1, 2, 3, 4, 5, 6, 8, 10];
const [MIN, MEAN, MAX] = [0, 1, 2];

const plain = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });

/**
 * Short enough for three to share a line.
 * @param {number} value
 * @param {number} shortFrom The size from which thousands are left out.
 */
export function formatValue(value, shortFrom = 1e5) {
  const size = Math.abs(value);
  if (size >= 1e9 || (size > 0 && size < 1e-3))
    return value.toExponential(2).replace(/\.?0*e\+?/, "e");
  return (size >= shortFrom ? compact : size < 1000 ? plain : whole).format(value);
}

/** The labels of the scale, and the lines. The scale takes in zero, so that heights compare. */
export function paintPlot(/** @type {Plot} */ { points, overall }) {
  const low = 0 - roundedUp(-(overall?.[MIN] ?? 0));
  const high = roundedUp(overall?.[MAX] ?? 0) || (low ? 0 : 1);
  // The largest numbers would overflow if they were not halved.
  const y = (/** @type {number} */ value) =>
    Math.round(((high / 2 - value / 2) / (high / 2 - low / 2 || 1)) * HEIGHT);
  const runs = runsOf(points);
  const trace = (/** @type {Run} */ run, /** @type {number} */ figure) =>
    cornersOf(run, figure).map(([x, value]) => `${x} ${y(value)}`);
  const line = (/** @type {number} */ figure) =>
    runs.map((run) => `M${trace(run, figure).join("L")}`).join("");
  const band = runs.map(
    (run) => `M${[...trace(run, MAX), ...trace(run, MIN).reverse()].join("L")}Z`,
  );
  const paths = { band: band.join(""), min: line(MIN), max: line(MAX), mean: line(MEAN) };
  const picture = shape("svg", {
    viewBox: `0 0 ${points.length} ${HEIGHT}`,
    preserveAspectRatio: "none",
  });
  picture.append(...Object.entries(paths).map(([name, d]) => shape("path", { class: name, d })));
  const marks = overall ? [high, high / 2 + low / 2, low] : [];
  return { picture, labels: marks.map((each) => make("span", {}, formatValue(each, 1000))) };
}

/** @typedef {{first: number, points: Figures[]}} Run Neighbours that all have values. */

/** @param {Plot["points"]} points */
function runsOf(points) {
  /** @type {Run[]} */
  const runs = [];
  points.forEach((point, index) => {
    if (point && !points[index - 1]) runs.push({ first: index, points: [] });
    if (point) runs.at(-1)?.points.push(point);
  });
  return runs;
}

/**
 * Through the middle of each point, and out to the run's edges, so that a lone point shows.
 * @param {Run} run
 * @param {number} figure
 */
function cornersOf({ first, points }, figure) {
  const values = points.map((point) => point[figure]);
  return [
    [first, values[0]],
    ...values.map((value, index) => [first + index + 0.5, value]),
    [first + values.length, values[values.length - 1]],
  ];
}

/** To the next round number, which leaves room above a line. Zero is the least. */
function roundedUp(/** @type {number} */ value) {
  if (value <= 0) return 0;
  const power = 10 ** Math.floor(Math.log10(value));
  const round = ROUND_NUMBERS.map((each) => each * power).find((each) => each > value);
  return round && Number.isFinite(round) ? round : value;
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
function shape(tag, attributes) {
  const node = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}
