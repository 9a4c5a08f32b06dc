// Which part of a diagram is in sight, and the gestures that change that.

/** @typedef {{x: number, y: number, width: number, height: number}} Area */

const MOST_SCALE = 2;
const LEGIBLE_SCALE = 0.7;
const LEAST_FIRST_SCALE = 0.5; // A graph that fits at this is first shown whole.
const MARGIN = 24;
const NEAR_EDGE = 300;
const WHEEL_PIXELS = 400; // So far zooms by two.
const PINCH_PIXELS = 70;
const LINE_PIXELS = 20;
const SLIP_PIXELS = 4; // A press that moves no further is a click.

export class Camera {
  /** Where the diagram's origin is in the frame. */
  x = 0;
  y = 0;
  scale = 1;
  /** @type {Area} */
  bounds = { x: 0, y: 0, width: 1, height: 1 };
  /** The last press was a drag, and its click means nothing. */
  hasDragged = false;

  /**
   * @param {HTMLElement} frame
   * @param {() => void} onMove
   */
  constructor(frame, onMove) {
    this.frame = frame;
    this.onMove = onMove;
    frame.addEventListener("wheel", (event) => this.#wheeled(event), { passive: false });
    frame.addEventListener("pointerdown", (event) => this.#pressed(event));
  }

  /** @returns {Area} In the diagram's own units. */
  get sight() {
    const { x, y, scale, frame } = this;
    const [width, height] = [frame.clientWidth / scale, frame.clientHeight / scale];
    return { x: -x / scale, y: -y / scale, width, height };
  }

  /** Where in the diagram the pointer is. */
  pointAt(/** @type {MouseEvent} */ event) {
    const { left, top } = this.frame.getBoundingClientRect();
    return { x: (event.x - left - this.x) / this.scale, y: (event.y - top - this.y) / this.scale };
  }

  /** Show all of it, or if that could not be read, the corner where it starts. */
  begin(/** @type {Area} */ start) {
    this.fit();
    if (this.scale >= LEAST_FIRST_SCALE) return;
    this.scale = LEGIBLE_SCALE;
    const { bounds, scale } = this;
    const x = start.x - bounds.x < NEAR_EDGE ? bounds.x : start.x;
    const y = start.y - bounds.y < NEAR_EDGE ? bounds.y : start.y;
    this.#moveTo(MARGIN - x * scale, MARGIN - y * scale);
  }

  fit() {
    this.scale = this.#fittingScale();
    this.#centre(this.bounds);
  }

  /** Zoom about a point of the diagram, or else the middle of what is in sight. */
  zoom(/** @type {number} */ factor, fixed = middleOf(this.sight)) {
    const before = this.scale;
    const least = Math.min(this.#fittingScale(), LEAST_FIRST_SCALE) / 2;
    this.scale = Math.min(Math.max(before * factor, least), MOST_SCALE);
    this.pan(fixed.x * (before - this.scale), fixed.y * (before - this.scale));
  }

  /**
   * @param {number} across
   * @param {number} down
   */
  pan(across, down) {
    this.#moveTo(this.x + across, this.y + down);
  }

  /** Move only if the area is not well in sight. */
  reveal(/** @type {Area} */ area, mustBeLegible = false) {
    if (mustBeLegible && this.scale < LEAST_FIRST_SCALE) {
      this.scale = LEGIBLE_SCALE;
      return this.#centre(area);
    }
    const { sight, scale } = this;
    const slack = MARGIN / 2 / scale;
    const [wanted, now] = [middleOf(area), middleOf(sight)];
    const isAcross = Math.abs(wanted.x - now.x) <= (sight.width - area.width) / 2 - slack;
    const isAlong = Math.abs(wanted.y - now.y) <= (sight.height - area.height) / 2 - slack;
    this.pan(isAcross ? 0 : (now.x - wanted.x) * scale, isAlong ? 0 : (now.y - wanted.y) * scale);
  }

  #fittingScale() {
    const { frame, bounds } = this;
    const room = (/** @type {number} */ pixels) => Math.max(pixels - 2 * MARGIN, MARGIN);
    return Math.min(
      room(frame.clientWidth) / bounds.width,
      room(frame.clientHeight) / bounds.height,
      1,
    );
  }

  #centre(/** @type {Area} */ area) {
    const { x, y } = middleOf(area);
    const { frame, scale } = this;
    this.#moveTo(frame.clientWidth / 2 - x * scale, frame.clientHeight / 2 - y * scale);
  }

  /**
   * The diagram cannot be lost off an edge.
   * @param {number} x
   * @param {number} y
   */
  #moveTo(x, y) {
    const { bounds, frame, scale } = this;
    /** @type {(wanted: number, start: number, length: number, room: number) => number} */
    const held = (wanted, start, length, room) =>
      Math.min(Math.max(wanted, MARGIN - (start + length) * scale), room - MARGIN - start * scale);
    this.x = held(x, bounds.x, bounds.width, frame.clientWidth);
    this.y = held(y, bounds.y, bounds.height, frame.clientHeight);
    this.onMove();
  }

  #wheeled(/** @type {WheelEvent} */ event) {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS;
    const [across, along] = [event.deltaX * unit, event.deltaY * unit];
    // A pinch comes as small turns of the wheel with Ctrl.
    const pixels = event.ctrlKey && Math.abs(along) < PINCH_PIXELS ? PINCH_PIXELS : WHEEL_PIXELS;
    if (event.shiftKey || Math.abs(across) > Math.abs(along)) this.pan(-(across || along), 0);
    else this.zoom(2 ** (-along / pixels), this.pointAt(event));
  }

  #pressed(/** @type {PointerEvent} */ down) {
    const { frame } = this;
    let last = down;
    this.hasDragged = false;
    frame.onpointermove = (event) => {
      if (!event.buttons || down.button === 2) return void (frame.onpointermove = null);
      this.hasDragged ||= Math.hypot(event.x - down.x, event.y - down.y) > SLIP_PIXELS;
      if (!this.hasDragged) return;
      frame.setPointerCapture(event.pointerId); // Not before, or it would take the click too.
      this.pan(event.x - last.x, event.y - last.y);
      last = event;
    };
  }
}

export function middleOf(/** @type {Area} */ { x, y, width, height }) {
  return { x: x + width / 2, y: y + height / 2 };
}

/**
 * @param {Area} one
 * @param {Area} other
 */
export function overlap(one, other, margin = 0) {
  return (
    one.x < other.x + other.width + margin &&
    other.x < one.x + one.width + margin &&
    one.y < other.y + other.height + margin &&
    other.y < one.y + one.height + margin
  );
}

/** @returns {Area} */
export function boundsOf(/** @type {Area[]} */ areas) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y, width, height } of areas) {
    [left, top] = [Math.min(left, x), Math.min(top, y)];
    [right, bottom] = [Math.max(right, x + width), Math.max(bottom, y + height)];
  }
  if (!areas.length) return { x: 0, y: 0, width: 1, height: 1 };
  return { x: left, y: top, width: right - left, height: bottom - top };
}
