// A list of any length. It holds only the rows near those in sight, and asks for others as it scrolls.

import { element, make, morph } from "./dom.js";
import { onView, tell, wantRows } from "./editor.js";
import { icon } from "./icons.js";

const ROW_HEIGHT = 20; // As --row in theme.css.
const THE_END = -1;

/** @typedef {{key: string | number, depth?: number, open?: boolean | null}} Row */
/**
 * @template {Row} R
 * @typedef {{total: number, first: number, rows: R[]}} Rows
 */
/**
 * @template {Row} R
 * @typedef {object} Habits
 * @property {(row: R) => HTMLElement} paint
 * @property {Record<string, (row: R, event: Event) => unknown>} [actions] By the `data-act` that is
 *   clicked. `click`, `dblclick` and `contextmenu` are for the rest of the row.
 * @property {Record<string, string>} [keys] The action for each key. Enter is a click by default.
 * @property {(index: number) => unknown} [moved] Told where a key has moved the cursor.
 * @property {number} [margin] How many rows to hold beyond each edge.
 * @property {boolean} [followsEnd]
 * @property {boolean} [keepsCursor] In sight, when the list is made smaller.
 */

/** @template {Row} R */
export class List {
  /** The row that keys act on. */
  cursor = 0;
  /** @type {Rows<R>} */
  #view = { total: 0, first: 0, rows: [] };
  /** @type {Map<string | number, {node: HTMLElement, text: string}>} */
  #painted = new Map();
  /** @type {string | number | undefined} */
  #editedKey;
  #sheet = make("div.sheet");
  #held = make("div.held");
  #wanted = "";
  #isAtEnd = true;
  #scrolledTo = 0;
  #height = 0;
  /** @type {number | null} A row to show, once the list has a size. */
  #unrevealed = null;

  /**
   * @param {string} name Of its view, and of its section in the document.
   * @param {Habits<R>} habits
   */
  constructor(name, habits) {
    this.name = name;
    this.habits = habits;
    this.box = element(`#${name} .list`);
    this.box.tabIndex = 0;
    this.box.role = "tree";
    this.box.ariaLabel = element(`#${name}`).ariaLabel;
    this.#sheet.append(this.#held);
    this.box.append(this.#sheet);
    this.box.addEventListener("scroll", () => this.#scrolled());
    this.box.addEventListener("keydown", (event) => this.#pressed(event));
    for (const type of ["click", "dblclick", "contextmenu"]) {
      this.box.addEventListener(type, (event) => this.#clicked(event));
    }
    new ResizeObserver(() => this.#resized()).observe(this.box);
    onView(name, (/** @type {Rows<R>} */ view, reveal) => this.#show(view, reveal));
  }

  /** @returns {R | undefined} */
  get current() {
    return this.#view.rows[this.cursor - this.#view.first];
  }

  /** What it says while it has no rows. */
  set placeholder(/** @type {string} */ text) {
    this.box.dataset.placeholder = text;
  }

  /**
   * @param {EventTarget | null} target
   * @returns {R | undefined}
   */
  rowAt(target) {
    return this.#view.rows[this.#offsetOf(target)];
  }

  /** Have a filter box lead into the list. */
  leadFrom(/** @type {HTMLInputElement} */ box) {
    box.addEventListener("keydown", (event) => {
      if (event.key !== "ArrowDown" && event.key !== "Enter") return;
      event.preventDefault();
      this.box.focus();
      this.#moveTo(0);
    });
  }

  scrollToEnd() {
    this.#isAtEnd = true;
    this.#settle();
  }

  /**
   * Put a text box in a row's cell. It stays until `commit` says that it took the text.
   * @param {R} row
   * @param {string} selector
   * @param {string} text
   * @param {(text: string) => Promise<boolean>} commit
   */
  edit(row, selector, text, commit) {
    const painted = this.#painted.get(row.key);
    const box = /** @type {HTMLInputElement} */ (
      make("input", { "aria-label": "New value", spellcheck: "false" })
    );
    if (!painted || this.#editedKey !== undefined) return;
    this.#editedKey = row.key;
    painted.text = "";
    painted.node.querySelector(selector)?.replaceChildren(box);
    painted.node.classList.add("editing");
    box.value = text;
    box.focus();
    box.select();
    box.onblur = () => {
      this.#editedKey = undefined;
      queueMicrotask(() => this.#paint());
    };
    box.onkeydown = async (event) => {
      const isDone = event.key === "Escape" || (event.key === "Enter" && (await commit(box.value)));
      if (isDone && document.activeElement === box) this.box.focus();
    };
  }

  /**
   * @param {Rows<R>} view
   * @param {number | null} reveal
   */
  #show(view, reveal) {
    const key = this.current?.key;
    const found = view.rows?.findIndex((row) => row.key === key) ?? -1;
    this.#view = view;
    this.cursor =
      reveal ??
      (found < 0 ? Math.min(this.cursor, Math.max(view.total - 1, 0)) : view.first + found);
    this.#unrevealed = reveal ?? this.#unrevealed;
    this.#paint();
    // Measuring now would lay the page out once for each list in the batch.
    requestAnimationFrame(() => this.#settle());
  }

  #paint() {
    const { total, first, rows } = this.#view;
    const before = this.#painted;
    this.#painted = new Map();
    for (const row of rows) {
      const text = JSON.stringify(row);
      const painted = before.get(row.key) ?? { node: this.#node(row), text };
      if (painted.text !== text && row.key !== this.#editedKey) {
        morph(painted.node, this.#node(row));
        painted.text = text;
      }
      this.#painted.set(row.key, painted);
    }
    for (const [key, { node }] of before) if (!this.#painted.has(key)) node.remove();
    if (!this.#painted.has(this.#editedKey ?? "")) this.#editedKey = undefined;
    let place = this.#held.firstChild;
    for (const { node } of this.#painted.values()) {
      if (node === place) place = node.nextSibling;
      else this.#held.insertBefore(node, place);
    }
    this.#sheet.style.height = `${total * ROW_HEIGHT}px`;
    this.#held.style.top = `${first * ROW_HEIGHT}px`;
    this.box.classList.toggle("empty", total === 0);
    this.#markCursor();
  }

  /** @param {R} row */
  #node(row) {
    const node = this.habits.paint(row);
    node.classList.add("row");
    node.role = "treeitem";
    if (typeof row.open === "boolean") node.ariaExpanded = `${row.open}`;
    if (row.depth !== undefined) node.ariaLevel = `${row.depth + 1}`;
    return node;
  }

  #markCursor() {
    const id = `${this.name}-cursor`;
    const node = this.#held.children[this.cursor - this.#view.first];
    this.#held.querySelector(`#${id}`)?.removeAttribute("id");
    node?.setAttribute("id", id);
    this.box.setAttribute("aria-activedescendant", id);
  }

  #resized() {
    const below = this.cursor * ROW_HEIGHT - this.box.scrollTop;
    const isCovered = below < this.#height && below + ROW_HEIGHT > this.box.clientHeight;
    if (this.habits.keepsCursor && isCovered) this.#unrevealed ??= this.cursor;
    this.#height = this.box.clientHeight;
    this.#settle();
  }

  #settle() {
    const { box } = this;
    if (box.clientHeight === 0) return;
    if (this.#unrevealed !== null) {
      const top = this.#unrevealed * ROW_HEIGHT;
      const slack = Math.min(3 * ROW_HEIGHT, box.clientHeight / 4);
      const isInSight =
        top >= box.scrollTop + slack &&
        top + ROW_HEIGHT <= box.scrollTop + box.clientHeight - slack;
      if (!isInSight) box.scrollTop = top - box.clientHeight / 2 + ROW_HEIGHT;
      this.#unrevealed = null;
    }
    if (this.habits.followsEnd && this.#isAtEnd && box.scrollTop >= this.#scrolledTo)
      box.scrollTop = box.scrollHeight;
    this.#scrolled();
  }

  #scrolled() {
    const { box } = this;
    const isAtEnd = box.scrollTop + box.clientHeight >= box.scrollHeight - ROW_HEIGHT / 2;
    // Rows that come between a scroll of ours and its event must not count as the user's leaving.
    if (isAtEnd || box.scrollTop < this.#scrolledTo) this.#isAtEnd = isAtEnd;
    this.#scrolledTo = box.scrollTop;
    const margin = this.habits.margin ?? 30;
    const count = Math.ceil(box.clientHeight / ROW_HEIGHT / 10) * 10 + 3 * margin;
    const top = Math.floor(box.scrollTop / ROW_HEIGHT / margin) * margin;
    const first = this.habits.followsEnd && this.#isAtEnd ? THE_END : Math.max(top - margin, 0);
    const isSpanned =
      this.#view.first <= top &&
      top + count - 2 * margin <= this.#view.first + this.#view.rows.length;
    const hasAll = this.#view.rows.length === this.#view.total;
    if (this.#wanted === `${first} ${count}` && (isSpanned || hasAll || first === THE_END)) return;
    this.#wanted = `${first} ${count}`;
    wantRows(this.name, first, count);
  }

  /** @param {EventTarget | null} target */
  #offsetOf(target) {
    const node = target instanceof Element ? target.closest(".row") : null;
    return node ? [...this.#held.children].indexOf(node) : -1;
  }

  /** @param {Event} event */
  #clicked(event) {
    const offset = this.#offsetOf(event.target);
    if (offset < 0 || event.target instanceof HTMLInputElement) return;
    this.cursor = this.#view.first + offset;
    this.#markCursor();
    const own = /** @type {Element} */ (event.target)
      .closest("[data-act]")
      ?.getAttribute("data-act");
    if (own && event.type === "dblclick") return;
    this.#act(own && event.type === "click" ? own : event.type, event);
  }

  /** @param {KeyboardEvent} event */
  #pressed(event) {
    if (event.target !== this.box || event.ctrlKey || event.metaKey || event.altKey) return;
    const row = this.current;
    const page = Math.max(Math.floor(this.box.clientHeight / ROW_HEIGHT) - 1, 1);
    /** @type {Record<string, number>} */
    const moves = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -page,
      PageDown: page,
      Home: -Infinity,
      End: Infinity,
    };
    const key = (event.shiftKey ? "Shift+" : "") + event.key;
    const action = { Enter: "click", ...this.habits.keys }[key];
    if (key in moves) this.#moveTo(this.cursor + moves[key]);
    else if (key === (row?.open ? "ArrowLeft" : "ArrowRight") && typeof row?.open === "boolean")
      this.#act("fold", event);
    else if (key === "ArrowLeft" && row?.depth) this.#moveToParent(row.depth);
    else if (action) this.#act(action, event);
    else return;
    event.preventDefault();
  }

  /**
   * @param {string} name
   * @param {Event} event
   */
  #act(name, event) {
    const row = this.current;
    if (row && name === "fold") tell(`${this.name}.unfold`, { key: row.key, open: !row.open });
    else if (row) this.habits.actions?.[name]?.(row, event);
  }

  /** @param {number} depth */
  #moveToParent(depth) {
    const above = this.#view.rows.slice(0, this.cursor - this.#view.first);
    this.#moveTo(
      this.#view.first +
        Math.max(
          above.findLastIndex((row) => (row.depth ?? 0) < depth),
          0,
        ),
    );
  }

  /** @param {number} index */
  #moveTo(index) {
    this.cursor = Math.max(Math.min(index, this.#view.total - 1), 0);
    const top = this.cursor * ROW_HEIGHT;
    this.box.scrollTop = Math.min(
      Math.max(this.box.scrollTop, top + ROW_HEIGHT - this.box.clientHeight),
      top,
    );
    this.#markCursor();
    this.habits.moved?.(this.cursor);
  }
}

/** The indent and the arrow that a row of a tree begins with. */
export function twig(/** @type {Row} */ row) {
  const folds = typeof row.open === "boolean";
  const indent = "\u2003".repeat(Math.min(row.depth ?? 0, 24));
  return make(
    "span.twig",
    { "data-act": folds && "fold", "aria-hidden": "true" },
    indent,
    folds ? icon("fold") : make("i"),
  );
}

/** The box that ticks a row for the trace. */
export const traceTick = (/** @type {boolean} */ isOn) => tick("trace", "Trace it (Space)", isOn);

/**
 * A checkbox in a row. The keyboard reaches its action through the list.
 * @param {string} action
 * @param {string} title
 * @param {boolean} isOn
 */
export function tick(action, title, isOn) {
  return make(
    "span.tick",
    { role: "checkbox", "data-act": action, title, "aria-checked": `${isOn}` },
    icon("tick"),
  );
}

/**
 * A button in a row. The keyboard reaches its action through the list.
 * @param {string} action
 * @param {import("./icons.js").IconName} name
 * @param {string} title
 * @param {boolean} [isOn]
 */
export function rowButton(action, name, title, isOn) {
  const pressed = isOn === undefined ? null : `${isOn}`;
  return make(
    "span.tool",
    { role: "button", "data-act": action, title, "aria-pressed": pressed },
    icon(name),
  );
}
