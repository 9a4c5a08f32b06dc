// Drawing on a canvas, in the theme's colours.

/**
 * @typedef {CanvasRenderingContext2D} Pen
 * @typedef {Record<string, string>} Palette
 */

const FONT = '11px system-ui, "Segoe UI", "Liberation Sans", sans-serif';
export const THREAD_HUES = ["red", "faint", "blue", "green", "purple", "teal"]; // As in theme.css.
const CALL_HUES = ["blue", "teal", "green", "purple"];

/**
 * Clear a canvas and give it a size, at the screen's density.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function freshPen(canvas, width, height) {
  const pen = canvas.getContext("2d");
  if (!pen) return null;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: FONT, textBaseline: "middle" });
  return pen;
}

/**
 * Call back when what is drawn in a box may no longer fit it, or the theme.
 * @param {HTMLElement} box
 * @param {() => void} redraw
 */
export function onNewLook(box, redraw) {
  new ResizeObserver(redraw).observe(box);
  new MutationObserver(redraw).observe(document.documentElement, { attributes: true });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
}

/**
 * @param {HTMLElement} tip
 * @param {MouseEvent} pointer
 */
export function placeTip(tip, { x, y }) {
  tip.style.left = `${Math.max(Math.min(x + 12, innerWidth - tip.offsetWidth - 8), 0)}px`;
  tip.style.top = `${y - tip.offsetHeight - 12}px`;
}

/** A function keeps its colour, wherever it is called. */
export function hueOf(/** @type {string} */ name) {
  let hash = 0;
  for (let index = 0; index < name.length; index++)
    hash = (hash * 31 + name.charCodeAt(index)) % 9973;
  return CALL_HUES[hash % CALL_HUES.length];
}

/**
 * @param {Pen} pen
 * @param {string | CanvasPattern} fill
 * @param {number} x
 * @param {number} y
 * @param {number} width
 * @param {number} height
 */
export function block(pen, fill, x, y, width, height, alpha = 1) {
  Object.assign(pen, { fillStyle: fill, globalAlpha: alpha });
  pen.fillRect(x, y, width, height);
  pen.globalAlpha = 1;
}

/**
 * Text that is cut to its room.
 * @param {Pen} pen
 * @param {string} colour
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {number} room
 */
export function write(pen, colour, text, x, y, room) {
  const needed = pen.measureText(text).width;
  const letters = [...text];
  const kept = Math.max(Math.floor((letters.length * room) / needed) - 2, 1);
  pen.fillStyle = colour;
  pen.fillText(needed <= room ? text : `${letters.slice(0, kept).join("")}…`, x, y, room);
}

/**
 * Stripes, so that waits and gaps differ from calls by more than their colour.
 * @param {Pen} pen
 * @param {string} colour
 * @param {number} alpha
 */
export function hatch(pen, colour, alpha) {
  const tile = new OffscreenCanvas(6, 6);
  const brush = tile.getContext("2d");
  if (!brush) return colour;
  Object.assign(brush, { fillStyle: colour, globalAlpha: alpha });
  for (let step = 0; step < tile.width; step++) brush.fillRect(step, tile.height - 1 - step, 1, 1);
  return pen.createPattern(tile, "repeat") ?? colour;
}

/** @type {Map<string, Palette>} */
const palettes = new Map();

/** A canvas cannot read the theme's colours, so an element resolves them. */
export function paletteOf(/** @type {HTMLElement} */ probe) {
  const theme = getComputedStyle(probe).backgroundColor;
  const resolve = (/** @type {string} */ name) => {
    probe.style.color = `var(--${name})`;
    return [name, getComputedStyle(probe).color];
  };
  const names = ["paper", "line", "ink", "amber", ...THREAD_HUES];
  const palette = palettes.get(theme) ?? Object.fromEntries(names.map(resolve));
  palettes.set(theme, palette);
  return palette;
}
