// A draw list, painted on a canvas of any size. docs/viewport.md describes the commands.

/**
 * @typedef {{
 *   frame: number, width: number, height: number, background: number, commands: any[][],
 *   omitted: number, lit: number | null,
 * }} DrawList
 */

const FONT = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace";
const ADVANCE = 0.6;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {DrawList} list
 */
export function draw(canvas, list) {
  const pen = canvas.getContext("2d", { alpha: false });
  if (!pen) return;
  const [across, down] = [canvas.width / list.width, canvas.height / list.height];
  pen.setTransform(across, 0, 0, down, 0, 0);
  pen.fillStyle = "black";
  pen.fillRect(0, 0, list.width, list.height);
  pen.fillStyle = css(list.background);
  pen.fillRect(0, 0, list.width, list.height);

  /** @type {(colour: number, width: number) => void} */
  const finish = (colour, width) => {
    pen.fillStyle = pen.strokeStyle = css(colour);
    pen.lineWidth = width;
    if (width) pen.stroke();
    else pen.fill();
  };
  // Tiles that meet between two pixels would show a seam.
  const snap = (/** @type {number} */ at, /** @type {number} */ scale) =>
    Math.round(at * scale) / scale;

  for (const [kind, ...given] of list.commands) {
    pen.beginPath();
    if (kind === "rect") {
      const [x, y, w, h, colour, width] = given;
      const [left, top] = [snap(x, across), snap(y, down)];
      pen.rect(left, top, snap(x + w, across) - left || w, snap(y + h, down) - top || h);
      finish(colour, width);
    } else if (kind === "circle") {
      const [x, y, radius, colour, width] = given;
      pen.arc(x, y, Math.abs(radius), 0, 2 * Math.PI);
      finish(colour, width);
    } else if (kind === "line") {
      const [x1, y1, x2, y2, colour, width] = given;
      pen.moveTo(x1, y1);
      pen.lineTo(x2, y2);
      finish(colour, width || 1);
    } else if (kind === "polygon") {
      const [points, colour, width] = given;
      for (let index = 0; index < points.length; index += 2)
        pen.lineTo(points[index], points[index + 1]);
      pen.closePath();
      finish(colour, width);
    } else if (kind === "text") {
      const [x, y, text, colour, size] = given;
      pen.font = `${size}px ${FONT}`;
      pen.fillStyle = css(colour);
      [...text].forEach((character, index) =>
        pen.fillText(character, x + index * size * ADVANCE, y),
      );
    }
  }
}

/** @param {number} rgba */
function css(rgba) {
  return `#${rgba.toString(16).padStart(8, "0")}`;
}
