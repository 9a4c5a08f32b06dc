// The tape strip. It is placed in fractions of its width, so neither a resize nor a theme repaints it.

import { element, fill, input, make, onEnter, setText } from "../dom.js";
import { complain, hint, onView, tell } from "../editor.js";
import { bindKey, describeKey } from "../keys.js";
import { enter } from "../layout.js";

/**
 * @typedef {{name: string, spans: number[]}} Lane Starts and ends in turn.
 * @typedef {{
 *   kind: "free" | "seeded" | "tape" | null, why: string | null, frame: number, frames: number,
 *   indexed: number, passing: number | null, seed: number | null, cautions: string[], lanes: Lane[],
 * }} Tape
 */

const SVG = "http://www.w3.org/2000/svg";
const SECOND = 60;
const LEAST_EXTENT = 10 * SECOND;
const GROWTH = 1.5;
const TICK_PIXELS = 80;
const KINDS = { free: "Flight recorder", seeded: "Recording", tape: "Replay" };
/** @type {Record<string, number>} */
const MOVES = {
  ArrowLeft: -1,
  ArrowRight: 1,
  ArrowDown: -1,
  ArrowUp: 1,
  PageDown: -10 * SECOND,
  PageUp: 10 * SECOND,
  Home: -Infinity,
  End: Infinity,
};
/** @type {Tape} */
const NONE = {
  kind: null,
  why: null,
  frame: 0,
  frames: 0,
  indexed: 0,
  passing: null,
  seed: null,
  cautions: [],
  lanes: [],
};

const section = element("#tape");
const track = element("#track");
const box = input("#tape-frame");
const tip = element("#tape-tip");

let shown = NONE;
/** How many frames the track is wide. */
let extent = 1;
/** @type {number | null} Where the user has put the playhead, until the run is there. */
let goal = null;
/** @type {number | null} */
let sought = null;
let seeks = 0;
let isDragging = false;
/** @type {number | null} */
let pointed = null;

onView("tape", (/** @type {Partial<Tape>} */ view) => {
  shown = { ...NONE, ...view };
  paint();
});
new ResizeObserver(paintTicks).observe(track);

bindKey("Alt+0", "Go to the tape", () => enter("tape", "#track, #record"));
bindKey("Ctrl+G", "Go to a frame", () => enter("tape", "#tape-frame"));
describeKey("Arrows, Home, End", "On the tape: seek by a frame, or with Shift by a second");

box.onfocus = () => box.select();
box.onblur = paintPlayhead;
onEnter(box, async (to) => {
  if (!(await tell("tape.seek", { to })) || document.activeElement !== box) return;
  track.focus();
  box.blur();
});

track.onpointerdown = (/** @type {PointerEvent} */ event) => {
  if (event.button !== 0) return;
  if (shown.why) return void complain(new Error(shown.why));
  isDragging = true;
  track.setPointerCapture(event.pointerId);
  aim(frameAt(event));
};
track.onpointermove = (/** @type {PointerEvent} */ event) => {
  point(event);
  if (isDragging) aim(frameAt(event));
};
track.onlostpointercapture = () => {
  isDragging = false;
  if (goal !== sought) seek();
  else if (!seeks) settle();
};
track.onpointerleave = () => {
  pointed = null;
  tip.hidden = true;
  track.classList.remove("pointed");
};
track.onkeydown = (/** @type {KeyboardEvent} */ event) => {
  if (!(event.key in MOVES) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  if (shown.why) complain(new Error(shown.why));
  else aim(within((goal ?? shown.frame) + MOVES[event.key] * (event.shiftKey ? SECOND : 1)));
};

/** The run follows as fast as it can, and skips the goals that it has had no time for. */
function aim(/** @type {number} */ frame) {
  goal = frame;
  paintPlayhead();
  if (!seeks && goal !== sought) seek();
}

async function seek() {
  if (goal === null) return;
  sought = goal;
  seeks++;
  const hasWorked = await tell("tape.seek", { to: `${sought}` });
  if (--seeks) return;
  if (hasWorked && goal !== sought) seek();
  else if (!isDragging) settle();
}

function settle() {
  goal = sought = null;
  paintPlayhead();
}

function within(/** @type {number} */ frame) {
  return Math.max(Math.min(frame, shown.frames), 0);
}

function frameAt(/** @type {PointerEvent} */ event) {
  const { left, width } = track.getBoundingClientRect();
  return within(Math.round(((event.clientX - left) / width) * extent));
}

async function point(/** @type {PointerEvent} */ event) {
  const frame = frameAt(event);
  if (frame === pointed) return;
  pointed = frame;
  place("pointed", frame);
  track.classList.add("pointed");
  /** @type {string[] | null} */
  const held = await hint("tape.held", { frame });
  if (frame !== pointed || !held) return;
  fill(tip, [
    make("b", {}, `Frame ${frame.toLocaleString()}`),
    make("span.note", {}, clock(frame, 2)),
    make(`span.${held.length ? "held-keys" : "note"}`, {}, held.join(" + ") || "no keys"),
  ]);
  tip.hidden = false;
  const { left, top, width } = track.getBoundingClientRect();
  const x = left + (width * frame) / extent - tip.offsetWidth / 2;
  tip.style.left = `${Math.max(Math.min(x, innerWidth - tip.offsetWidth - 4), 4)}px`;
  tip.style.top = `${top - tip.offsetHeight - 3}px`;
}

/**
 * @param {number} frame
 * @param {number} digits
 */
function clock(frame, digits) {
  const seconds = ((frame % (60 * SECOND)) / SECOND).toFixed(digits);
  return `${Math.floor(frame / (60 * SECOND))}:${seconds.padStart(digits ? digits + 3 : 2, "0")}`;
}

/**
 * @param {string} name
 * @param {number} frame
 */
function place(name, frame) {
  track.style.setProperty(`--${name}`, `${Math.min(frame / extent, 1) * 100}%`);
}

function paint() {
  const { kind, why, frames, lanes, cautions } = shown;
  // A live run's track grows in leaps, so that what is on it keeps still.
  const leaps = Math.ceil(Math.log(Math.max(frames / LEAST_EXTENT, 1)) / Math.log(GROWTH));
  extent = kind === "tape" ? Math.max(frames, 1) : LEAST_EXTENT * GROWTH ** leaps;
  section.dataset.kind = kind ?? "";
  section.classList.toggle("seeking", shown.passing !== null);

  const seed = kind === "free" || shown.seed === null ? "" : `, seed ${shown.seed}`;
  const isFree = kind === "free";
  const note = element("#tape small");
  element("#tape strong").textContent = kind ? KINDS[kind] + seed : "";
  // Nearly every free run has one, so there they do not take a line.
  note.textContent = note.title = [why, ...(isFree ? cautions.map(sentence) : [])].join(" ");
  const notice = element("#tape .notice");
  notice.hidden = isFree || !cautions.length;
  fill(
    notice,
    cautions.map((each) => make("span", {}, sentence(each))),
  );

  element("#tape .position").hidden = !frames;
  element("#tape .position span").textContent = `of ${frames.toLocaleString()}`;
  box.disabled = why !== null;
  element("#tape .strip").hidden = !frames;
  element("#tape .strip").style.setProperty("--lanes", `${lanes.length}`);
  fill(
    element("#tape .names"),
    lanes.map(({ name }) => make("span", { title: name }, name)),
  );
  fill(element("#track .lanes"), lanes.map(paintLane));
  Object.assign(track, { ariaDisabled: `${why !== null}`, ariaValueMax: `${frames}` });
  place("length", frames);
  place("indexed", Math.min(shown.indexed, frames));
  if (shown.passing !== null) place("passing", shown.passing);
  paintTicks();
  paintPlayhead();
}

function sentence(/** @type {string} */ text) {
  return text.charAt(0).toUpperCase() + text.slice(1).replace(/\.?$/, ".");
}

function paintLane(/** @type {Lane} */ { spans }) {
  const svg = document.createElementNS(SVG, "svg");
  const path = document.createElementNS(SVG, "path");
  const bars = spans.map((edge, at) => (at % 2 ? `H${edge}V1H${spans[at - 1]}z` : `M${edge} 0`));
  svg.setAttribute("viewBox", `0 0 ${extent} 1`);
  svg.setAttribute("preserveAspectRatio", "none");
  path.setAttribute("d", bars.join(""));
  svg.append(path);
  return svg;
}

function paintTicks() {
  const least = Math.max((extent * TICK_PIXELS) / Math.max(track.clientWidth, TICK_PIXELS), 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((each) => each * power >= least) ?? 10);
  const ticks = Array.from({ length: Math.round(extent / step) }, (_, index) => {
    const tick = make("span", {}, (index * step).toLocaleString());
    tick.style.left = `${((index * step) / extent) * 100}%`;
    return tick;
  });
  fill(element("#track .ticks"), ticks);
}

function paintPlayhead() {
  const frame = goal ?? shown.frame;
  place("playhead", frame);
  setText(box, `${frame}`);
  track.ariaValueNow = `${frame}`;
  track.ariaValueText = `Frame ${frame}, ${clock(frame, 0)}`;
}
