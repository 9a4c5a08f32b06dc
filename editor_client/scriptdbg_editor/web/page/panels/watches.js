import { input, onEnter } from "../dom.js";
import { tell } from "../editor.js";
import { List, rowButton } from "../list.js";
import { paintValue, valueHabits } from "../values.js";

/** @typedef {import("../values.js").ValueRow} ValueRow */

const box = input("#watches header input");
const habits = valueHabits(() => list);

/** @type {List<ValueRow>} */
const list = new List("watches", {
  paint: (row) =>
    paintValue(
      row,
      row.depth === 0 && rowButton("reword", "edit", "Edit (F2)"),
      row.depth === 0 && rowButton("remove", "close", "Remove (Delete)"),
    ),
  keys: { ...habits.keys, F2: "reword", Delete: "remove" },
  actions: {
    ...habits.actions,
    remove: (row) => row.depth === 0 && tell("watches.change", { old: row.name, new: null }),
    reword: (row) =>
      row.depth === 0 &&
      list.edit(row, ".name", row.name, (text) =>
        tell("watches.change", { old: row.name, new: text }),
      ),
  },
});

onEnter(box, (text) => {
  box.value = "";
  tell("watches.change", { old: null, new: text });
});
