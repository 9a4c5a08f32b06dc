import { input, make, setText } from "../dom.js";
import { onView, tell } from "../editor.js";
import { bindKey } from "../keys.js";
import { enter } from "../layout.js";
import { List, traceTick } from "../list.js";

/** @typedef {{key: string, name: string, folder: string, chosen: boolean, traced: boolean}} FileRow */

const filter = input("#files header input");

/** @type {List<FileRow>} */
const list = new List("files", {
  paint: (row) =>
    make(
      `div.${row.chosen ? "chosen" : ""}`,
      { title: row.key },
      traceTick(row.traced),
      make("span.name", {}, row.name),
      make("span.place", {}, row.folder),
    ),
  keys: { " ": "trace" },
  actions: {
    click: (row) => tell("source.open", { path: row.key }),
    trace: (row) => tell("trace.tick_script", { path: row.key, on: !row.traced }),
  },
});

filter.oninput = () => tell("files.filter", { text: filter.value });
filter.addEventListener("keydown", async (event) => {
  if (event.key !== "Enter") return;
  event.stopImmediatePropagation();
  if (await tell("files.open_first", { text: filter.value })) {
    enter("source");
    filter.value = "";
  }
});
list.leadFrom(filter);
bindKey("Ctrl+P", "Open a file", () => enter("files", "input"));

onView("files", (/** @type {{filter: string}} */ view) => {
  setText(filter, view.filter);
  list.placeholder = view.filter ? "No file matches the filter." : "";
});
