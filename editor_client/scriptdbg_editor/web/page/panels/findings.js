import { button, element, fill, input, make } from "../dom.js";
import { onView, tell } from "../editor.js";
import { icon } from "../icons.js";
import { raise } from "../layout.js";
import { List } from "../list.js";
import { showSpot, showThread } from "../places.js";
import { paintCycle } from "./cycle.js";
import { spotLink, threadLink, toSpot, toThread } from "./finding_links.js";

/**
 * @typedef {import("../places.js").Spot} Spot
 * @typedef {{text: string, spot?: Spot | null, who?: import("../places.js").Who}} Piece
 * @typedef {{lock: string, where: Spot | null}} Holding
 * @typedef {import("../places.js").Who & {
 *   does: string, frames: Spot[], deeper: number, holds: Holding[], others: number,
 * }} Party
 * @typedef {{
 *   id: number, kind: string, certain: boolean, headline: string, lines: Piece[][],
 *   cycle: import("./cycle.js").Link[], parties: Party[], more: number,
 * }} Finding
 * @typedef {{
 *   key: string | number, id: number | null, title: string, subject?: string, headline?: string,
 *   certain?: boolean, chosen: boolean,
 * }} FindingRow
 * @typedef {{finding: Finding | null, races: boolean | null, fixed: boolean, outdated: boolean}} Findings
 */

const article = element("#finding");
const races = input("#races");
const racesLabel = element("label:has(#races)");
const racesTitle = racesLabel.title;
/** @type {Finding | null} */
let shown = null;

new List("findings", {
  paint: (/** @type {FindingRow} */ row) =>
    make(
      `div.${row.chosen ? "chosen" : ""}`,
      { title: row.headline, "data-certain": row.id !== null && `${row.certain}` },
      icon(row.id === null ? "lock" : "warning"),
      make("span.name", {}, row.title, row.certain === false && "?"),
      make("span.place", {}, row.subject),
    ),
  actions: { click: (row) => tell("findings.choose", { id: row.id }) },
});

races.onchange = () => tell("findings.check_races", { on: races.checked });
button("#restart-checked").onclick = () => tell("controls.restart");
article.addEventListener("click", (event) => {
  const link = /** @type {Element} */ (event.target).closest("button, .mention");
  const { path, line, anchor, thread, live } =
    link instanceof HTMLElement ? link.dataset : /** @type {DOMStringMap} */ ({});
  if (path) showSpot({ path, line: Number(line), anchor });
  else if (thread && live !== undefined) showThread(Number(thread));
  else if (thread)
    article.querySelector(`[data-party="${thread}"]`)?.scrollIntoView({ block: "nearest" });
});
new ResizeObserver(() => requestAnimationFrame(paint)).observe(article);

onView("findings", (/** @type {Findings} */ view) => {
  races.checked = Boolean(view.races);
  races.disabled = view.fixed;
  racesLabel.hidden = view.races === null;
  racesLabel.title = view.fixed ? "This tape was recorded with --races" : racesTitle;
  button("#restart-checked").hidden = !view.outdated;
  article.hidden = !view.finding;
  element("#locks").hidden = Boolean(view.finding);
  if (view.finding?.id !== shown?.id) article.scrollTop = 0;
  shown = view.finding;
  paint();
});

export function showFinding(/** @type {number} */ id) {
  raise("findings");
  tell("findings.choose", { id });
}

function paint() {
  if (!shown) return fill(article, []);
  const { cycle, parties } = shown;
  const doubt =
    !shown.certain && make("span.tag.doubt", { title: "It stops nothing" }, "not certain");
  const story = make(
    "div.story",
    {},
    ...shown.lines.map((each) => make("p", {}, ...each.map(paintPiece))),
  );
  const cards = make(
    "div.parties",
    { "data-pair": parties.length === 2 },
    ...parties.map(paintParty),
  );
  article.dataset.certain = `${shown.certain}`;
  fill(article, [
    make("h3", {}, doubt, shown.headline),
    ...(cycle.length
      ? [paintCycle(cycle, article.clientWidth, shown.kind === "lock_order"), story, cards]
      : [cards, story]),
    ...(shown.more
      ? [make("p.note", {}, `${shown.more.toLocaleString()} more threads are left out.`)]
      : []),
  ]);
}

/** @param {Piece} piece */
function paintPiece({ text, spot, who }) {
  const lead = who ? toThread(who) : spot && toSpot(spot);
  return lead ? make("span.link.mention", lead, text) : text;
}

/** @param {Party} party */
function paintParty(party) {
  const frames = party.frames.map((each) =>
    make(
      `li.${each.library ? "library" : ""}`,
      {},
      make("span", {}, each.function),
      spotLink(each),
    ),
  );
  const holds = party.holds.map(({ lock, where }) =>
    make(
      "li",
      {},
      make("span", { title: lock }, icon("lock"), lock),
      where && spotLink(where, "taken at "),
    ),
  );
  const rest = (/** @type {number} */ count, /** @type {string} */ what) =>
    count > 0 && make("li.note", {}, `${count.toLocaleString()} more ${what}`);
  return make(
    "div.party",
    { "data-party": party.number },
    make("h4", {}, threadLink(party), " ", make("span", {}, party.does)),
    make("ol", { "aria-label": "Its stack" }, ...frames, rest(party.deeper, "frames")),
    make(
      "ul",
      { "aria-label": "The locks that it holds" },
      ...holds,
      rest(party.others, "locks"),
      !holds.length && make("li.note", {}, "No lock held"),
    ),
  );
}
