import { button, download, element, find, isPressed, setPressed } from "../dom.js";
import { ask, complain, hint, onView, tell } from "../editor.js";
import { bindKey } from "../keys.js";
import { draw } from "./drawing.js";

/**
 * @typedef {{
 *   drawn: import("./drawing.js").DrawList | null, live: boolean, frozen: boolean,
 *   replaying: boolean, frame: number | null, keys: string[],
 * }} Viewport
 */

const section = element("#viewport");
const stage = element("#viewport .stage");
const canvas = find("#viewport canvas", HTMLCanvasElement);
const [freeze, advance] = [button("#freeze-world"), button("#advance")];
/** @type {Set<string>} */
const held = new Set();
/** @type {Viewport} */
let shown = { drawn: null, live: false, frozen: false, replaying: false, frame: null, keys: [] };
let isDue = false;

freeze.onclick = () => tell("viewport.freeze", { frozen: !isPressed(freeze) });
advance.onclick = () => tell("viewport.advance");
button("#picture").onclick = () => ask("viewport.picture").then(save, complain);
bindKey("F7", "Freeze or thaw the world", () => freeze.click());
bindKey("F8", "Advance the world one frame", () => advance.click());

canvas.onkeydown = canvas.onkeyup = (/** @type {KeyboardEvent} */ event) => {
  const isDown = event.type === "keydown";
  if (
    !shown.keys.includes(event.code) ||
    (isDown && (event.ctrlKey || event.metaKey || event.altKey))
  )
    return;
  event.preventDefault();
  if (event.repeat) return;
  if (isDown) held.add(event.code);
  else held.delete(event.code);
  hint("viewport.hold", { keys: [...held] });
  hint("viewport.light"); // A pointer that rests on the game would go on lighting what passes.
};
canvas.onfocus = describe;
canvas.onblur = () => {
  held.clear();
  hint("viewport.hold", { keys: [] });
  describe();
};
canvas.addEventListener("pointermove", (event) => hint("viewport.light", pointOf(event)));
canvas.addEventListener("click", (event) => hint("viewport.pick", pointOf(event)));
canvas.onpointerleave = () => hint("viewport.light");
new ResizeObserver(repaint).observe(stage);

onView("viewport", (/** @type {Viewport} */ view) => {
  const isFirst = view.drawn && !shown.drawn;
  shown = view;
  section.hidden = !view.drawn;
  section.classList.toggle("over", !view.live);
  freeze.disabled = advance.disabled = !view.live;
  setPressed(freeze, view.frozen);
  if (isFirst && document.activeElement === document.body) canvas.focus();
  describe();
  if (!isDue) requestAnimationFrame(repaint);
  isDue = true;
});

/** Where the pointer is, in the game's own pixels. */
function pointOf(/** @type {MouseEvent} */ event) {
  const scale = (shown.drawn?.width ?? 0) / canvas.clientWidth;
  return { x: Math.floor(event.offsetX * scale), y: Math.floor(event.offsetY * scale) };
}

function describe() {
  const invitation = document.activeElement === canvas ? "keys go to the game" : "click it to play";
  const keys = shown.replaying ? "the tape has the keys" : invitation;
  const left = shown.drawn?.omitted
    ? ` · ${shown.drawn.omitted.toLocaleString()} shapes left out`
    : "";
  const text = !shown.live ? "" : (shown.frozen ? `frozen at frame ${shown.frame}` : keys) + left;
  const note = element("#viewport small");
  if (note.textContent !== text) note.textContent = text;
}

function repaint() {
  isDue = false;
  const { drawn } = shown;
  if (!drawn || !stage.clientWidth) return;
  const scale = Math.min(stage.clientWidth / drawn.width, stage.clientHeight / drawn.height);
  const [width, height] = [drawn.width, drawn.height].map((size) =>
    Math.max(Math.floor(size * scale * devicePixelRatio), 1),
  );
  if (canvas.width !== width || canvas.height !== height) {
    Object.assign(canvas, { width, height });
    Object.assign(canvas.style, {
      width: `${width / devicePixelRatio}px`,
      height: `${height / devicePixelRatio}px`,
    });
  }
  draw(canvas, drawn);
}

/** @param {{name: string, png: string}} picture */
function save({ name, png }) {
  const bytes = Uint8Array.from(atob(png), (character) => character.charCodeAt(0));
  download(name, new Blob([bytes], { type: "image/png" }));
}
