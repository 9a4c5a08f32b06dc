import { connect } from "./editor.js";
import { drawIcons } from "./icons.js";
import { bindKey, describeKey } from "./keys.js";
import { enter } from "./layout.js";

import "./panels/controls.js";
import "./panels/targets.js";
import "./panels/stale_build.js";
import "./panels/settings.js";
import "./panels/source.js";
import "./panels/viewport.js";
import "./panels/files.js";
import "./panels/console.js";
import "./panels/prompt.js";
import "./panels/threads.js";
import "./panels/stack.js";
import "./panels/variables.js";
import "./panels/watches.js";
import "./panels/breakpoints.js";
import "./panels/scene.js";
import "./panels/inspector.js";
import "./panels/dock.js";
import "./panels/findings.js";
import "./panels/locks.js";
import "./panels/watch_log.js";
import "./panels/trace.js";
import "./panels/debug_events.js";
import "./panels/graphs.js";
import "./panels/profiler.js";
import "./panels/snapshots.js";
import "./panels/tape.js";
import "./panels/recorder.js";

const PANELS = [
  "threads",
  "source",
  "stack",
  "variables",
  "watches",
  "breakpoints",
  "scene",
  "inspector",
  "viewport",
];
PANELS.forEach((id, index) => bindKey(`Alt+${index + 1}`, "", () => enter(id)));
describeKey("Alt+1 … 9", `Go to the ${PANELS.join(", ")}`, "dl");
describeKey("Arrows, Enter", "In a list: move, fold, and choose or set");

drawIcons();
connect();
