// The tape's switches: record, back to a live run, import and export.

import { button, download, element, input, isPressed, onEnter, setPressed } from "../dom.js";
import { complain, onView, tell } from "../editor.js";
import { onFileChosen, request, upload } from "../transfer.js";

/**
 * @typedef {{
 *   kind: "free" | "seeded" | "tape" | null, no_record: string | null, no_import: string | null,
 *   no_export: string | null, most_bytes: number | null,
 * }} Recorder Each `no_` says why that cannot be done.
 */

const [record, live] = [button("#record"), button("#live")];
const [importer, exporter] = [button("#import"), button("#export")];
const [seed, chooser] = [input("#seed"), input("#tape [type=file]")];
let mostBytes = 0;

record.onclick = () => restart(!isPressed(record));
onEnter(seed, () => restart(true));
live.onclick = () => restart(false);
exporter.onclick = () => save().catch(complain);
onFileChosen(importer, chooser, importTape);

onView("recorder", (/** @type {Recorder} */ view) => {
  const isOn = view.kind === "seeded";
  mostBytes = view.most_bytes ?? 0;
  setPressed(record, isOn);
  live.hidden = view.kind !== "tape";
  const flip = isOn
    ? "Restart free. Export first to keep this recording."
    : "Restart seeded, so that the run can go back";
  offer(record, flip, view.no_record);
  offer(seed, "Enter restarts the program with this seed", view.no_record);
  offer(live, "Leave the tape, and restart the program free", view.no_record);
  offer(importer, "Import a tape, and restart from it", view.no_import);
  offer(exporter, "Export the tape", view.no_export);
});

/**
 * @param {HTMLButtonElement | HTMLInputElement} control
 * @param {string} title
 * @param {string | null} whyNot
 */
function offer(control, title, whyNot) {
  control.disabled = Boolean(whyNot);
  control.title = whyNot || title;
}

async function restart(/** @type {boolean} */ on) {
  if (!(await tell("recorder.record", { on, seed: seed.value }))) return;
  seed.value = "";
  element("#viewport canvas").focus();
}

async function save() {
  const response = await request("tape");
  const name = response.headers.get("Content-Disposition")?.split("''")[1] ?? "run.tape";
  download(decodeURIComponent(name), await response.blob());
}

async function importTape(/** @type {File} */ file) {
  if (file.size > mostBytes)
    throw new Error(`${file.name} is too large: a tape has at most ${mostBytes >> 20} MiB`);
  await upload("tape", file.name, file);
}
