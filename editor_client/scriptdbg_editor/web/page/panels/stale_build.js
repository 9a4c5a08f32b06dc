import { element } from "../dom.js";
import { onView } from "../editor.js";

onView("stale_build", (/** @type {{warning: string | null}} */ { warning }) => {
  Object.assign(element("#stale-build"), { hidden: !warning, textContent: warning });
});
