import { element } from "../dom.js";
import { onView } from "../editor.js";
import { List } from "../list.js";
import { valueHabits } from "../values.js";

/** @type {List<import("../values.js").ValueRow>} */
const list = new List(
  "variables",
  valueHabits(() => list),
);

onView(
  "variables",
  (/** @type {{stop: number | null, problem: string | null, changing: boolean}} */ view) => {
    const note = element("#variables small");
    note.textContent = note.title =
      view.problem ?? (view.changing ? "not parked, so these may change" : "");
    element("#variables").dataset.stop = `${view.stop ?? ""}`;
    list.placeholder =
      view.problem ??
      (view.stop ? "There is no call to show." : "Shown when the program is paused.");
  },
);
