import { button, element } from "../dom.js";
import { complain, onView, tell } from "../editor.js";
import { bindKey } from "../keys.js";
import { showFinding } from "./findings.js";

/**
 * @typedef {object} Controls
 * @property {keyof typeof LABELS} state
 * @property {string} text
 * @property {string} story All the lines of a stop's text.
 * @property {{title: string, certain: boolean} | null} hang One that stands.
 * @property {number | null} finding
 * @property {boolean} failed
 * @property {string} name
 * @property {number | null} pid
 * @property {number | null} stop
 * @property {string | null} reason
 * @property {string | null} no_back Why the run cannot go back.
 * @property {boolean} launches
 * @property {boolean} ours
 * @property {string | null} label The pid, with its host if that is another.
 * @property {{key: string, name: string, label: string}[]} targets The others that are running.
 * @property {string[]} waits Where programs with no port can reach us.
 */

const LABELS = {
  none: "No target",
  waiting: "Waiting",
  connecting: "Starting",
  ready: "Ready",
  running: "Running",
  travelling: "Seeking",
  stopped: "Paused",
  ended: "Ended",
  lost: "Lost",
  failed: "Failed",
};
const STEP_MS = 150; // A step runs for less than this, and should not be seen to.

const status = element("#status");
let pending = 0;
let leftAt = 0;
let isUnderWay = false;
/** @type {string | null} */
let whyNotBack = null;

/** A key that is held to run from stop to stop must not launch the program again at its end. */
const go = (/** @type {boolean} */ isHeld) =>
  isUnderWay ? tell("controls.resume") : isHeld || tell("controls.start");

/** @type {[id: string, keys: string, meaning: string, action: (isHeld: boolean) => unknown][]} */
const ACTIONS = [
  ["go", "F5", "Start, or continue", go],
  ["pause", "F6", "Pause", () => tell("controls.pause")],
  ["over", "F10", "Step over", () => tell("controls.step", { how: "over" })],
  ["into", "F11", "Step into", () => tell("controls.step", { how: "into" })],
  ["out", "Shift+F11", "Step out", () => tell("controls.step", { how: "out" })],
  ["restart", "Ctrl+Shift+F5", "Restart", (isHeld) => isHeld || tell("controls.restart")],
  ["stop", "Shift+F5", "Stop the program, or detach from it", () => tell("controls.stop")],
];
for (const [id, keys, meaning, action] of ACTIONS) {
  button(`#${id}`).onclick = () => action(false);
  bindKey(keys, meaning, (isHeld) => button(`#${id}`).disabled || action(isHeld));
}

const stepBack = (/** @type {string} */ how) => tell("controls.step_back", { how });
const reverse = () => tell("controls.reverse_continue");

/** @type {[keys: string, meaning: string, action: () => unknown][]} */
const WAYS_BACK = [
  ["Shift+F10", "Step back, over calls", () => stepBack("over")],
  ["Ctrl+F11", "Step back, into calls", () => stepBack("into")],
  ["Ctrl+Shift+F11", "Step back, out of this call", () => stepBack("out")],
  ["Shift+F6", "Continue backwards", reverse],
];
for (const [keys, meaning, action] of WAYS_BACK) {
  bindKey(keys, meaning, () =>
    whyNotBack ? complain(new Error(whyNotBack)) : button("#reverse").disabled || action(),
  );
}
button("#reverse").onclick = reverse;
button("#step-back").onclick = (event) =>
  stepBack(event.shiftKey ? "out" : event.ctrlKey || event.metaKey ? "into" : "over");
button("#earlier").onclick = () => tell("controls.go_to_write", { path: "" });

onView("controls", (/** @type {Controls} */ view) => {
  clearTimeout(pending);
  const isMoving = view.state === "running" || view.state === "travelling";
  if (isMoving && status.dataset.state === "stopped") {
    leftAt ||= performance.now(); // A journey's progress must not put it off.
    pending = setTimeout(paint, leftAt + STEP_MS - performance.now(), view);
  } else paint(view);
});

/** @param {Controls} view */
function paint(view) {
  const { state } = view;
  const isMoving = state === "running" || state === "travelling";
  leftAt = 0;
  whyNotBack = view.no_back;
  const isConnected = view.pid !== null;
  const canStep = state === "stopped" || state === "ready";
  const can = {
    go: canStep || state === "connecting" || (view.launches && !isConnected),
    pause: isMoving,
    over: canStep,
    into: canStep,
    out: state === "stopped",
    reverse: state === "stopped" && !whyNotBack,
    "step-back": state === "stopped" && !whyNotBack,
    restart: view.launches && (view.ours || !isConnected),
    stop: isConnected || state === "connecting",
  };
  for (const [id, isAble] of Object.entries(can)) button(`#${id}`).disabled = !isAble;
  button("#reverse").title = `Continue backwards (Shift+F6)\n${whyNotBack ?? ""}`.trim();
  button("#step-back").title =
    `Step back (Shift+F10)\n${whyNotBack ?? "Ctrl-click goes into calls, and Shift-click out."}`;
  button("#earlier").hidden = view.reason !== "write";
  document.body.classList.toggle("goes-back", !whyNotBack);
  document.body.classList.toggle("travelling", state === "travelling");
  isUnderWay = state === "stopped" || isMoving;
  const verb = isUnderWay ? "Continue" : "Start";
  element("#go span").textContent = verb;
  button("#go").title = `${verb} (F5)`;
  button("#stop").title =
    view.ours || !isConnected ? "Stop (Shift+F5)" : "Detach, and let it run on (Shift+F5)";

  const hang = state === "running" ? view.hang : null;
  const label = hang ? `${hang.title}${hang.certain ? "" : "?"}` : LABELS[state];
  Object.assign(status.dataset, {
    state,
    failed: view.failed || Boolean(hang?.certain),
    doubtful: hang?.certain === false,
    stop: view.stop ?? "",
  });
  element("#status b").textContent = label;
  element("#status span").textContent = view.text;
  status.title = view.story;
  status.classList.toggle("explained", view.finding !== null);
  status.onclick = () => view.finding !== null && showFinding(view.finding);
  document.title = [(state === "stopped" || hang) && label, view.name, "scriptdbg"]
    .filter(Boolean)
    .join(" · ");
}
