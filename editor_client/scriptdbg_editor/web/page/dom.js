// Making and finding elements. Strings only ever become text nodes, so markup in them stays text.

/** @typedef {Node | string | false | null | undefined} Child */

const TAIL_LETTERS = 4;
const DOWNLOAD_MS = 60_000;

export const HUES = 6; // As in theme.css.

/**
 * @param {string} shape A tag, and classes after dots: `span.name`.
 * @param {Record<string, string | number | boolean | null | undefined>} attributes
 * @param {Child[]} children
 */
export function make(shape, attributes = {}, ...children) {
  const [tag, ...classes] = shape.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.filter(Boolean).join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (value || value === 0 || value === "")
      element.setAttribute(name, value === true ? "" : `${value}`);
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/** A name that loses its middle when there is no room. Its end tells it from its fellows. */
export function cutInMiddle(/** @type {string} */ text) {
  const letters = [...text];
  const [head, tail] = [letters.slice(0, -TAIL_LETTERS), letters.slice(-TAIL_LETTERS)];
  return make("span.cut", {}, make("span", {}, head.join("")), make("span", {}, tail.join("")));
}

/** `FILE:LINE`, which loses its start when there is no room. */
export function paintPlace(/** @type {string | undefined} */ text) {
  return make("span.place.keeps-end", {}, make("bdi", {}, text));
}

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 * @param {ParentNode} within
 * @returns {T}
 */
export function find(selector, kind, within = document) {
  const found = within.querySelector(selector);
  if (!(found instanceof kind)) throw new Error(`the page has no ${selector}`);
  return found;
}

/** @param {string} selector */
export const element = (selector) => find(selector, HTMLElement);
/** @param {string} selector */
export const button = (selector) => find(selector, HTMLButtonElement);
/** @param {string} selector */
export const input = (selector) => find(selector, HTMLInputElement);

/**
 * Make a node like another, in place. A click, a tooltip or a selection would not outlive a new one.
 * @param {Node} old
 * @param {Node} fresh
 */
export function morph(old, fresh) {
  if (old.nodeName !== fresh.nodeName) {
    old.parentNode?.replaceChild(fresh, old);
  } else if (old instanceof Element && fresh instanceof Element) {
    for (const name of old.getAttributeNames())
      if (!fresh.hasAttribute(name)) old.removeAttribute(name);
    for (const { name, value } of fresh.attributes) {
      if (old.getAttribute(name) === value) continue;
      // The page's policy allows styles only through the object model.
      if (name === "style" && old instanceof HTMLElement) old.style.cssText = value;
      else old.setAttribute(name, value);
    }
    fill(old, [...fresh.childNodes]);
  } else if (old.nodeValue !== fresh.nodeValue) {
    old.nodeValue = fresh.nodeValue;
  }
}

/**
 * @param {Element} parent
 * @param {Node[]} children
 */
export function fill(parent, children) {
  const old = [...parent.childNodes];
  children.forEach((child, index) =>
    old[index] ? morph(old[index], child) : parent.append(child),
  );
  for (const extra of old.slice(children.length)) extra.remove();
}

/**
 * @param {HTMLSelectElement} select
 * @param {[string | number, string][]} options Values and their labels.
 * @param {string | number | null} chosen
 */
export function setOptions(select, options, chosen) {
  fill(
    select,
    options.map(([value, label]) => make("option", { value }, label)),
  );
  select.value = `${chosen ?? ""}`;
}

/**
 * Show what the editor holds, unless the user is typing there.
 * @param {HTMLInputElement} box
 * @param {string} text
 */
export function setText(box, text) {
  if (document.activeElement !== box) box.value = text;
}

/**
 * @param {HTMLElement} toggle
 * @param {boolean} isOn
 */
export const setPressed = (toggle, isOn) => toggle.setAttribute("aria-pressed", `${isOn}`);
/** @param {HTMLElement} toggle */
export const isPressed = (toggle) => toggle.getAttribute("aria-pressed") === "true";

/**
 * Have the browser save a file.
 * @param {string} name
 * @param {Blob} content
 */
export function download(name, content) {
  const href = URL.createObjectURL(content);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

/**
 * @param {HTMLInputElement} box
 * @param {(text: string, event: KeyboardEvent) => unknown} handle
 */
export function onEnter(box, handle) {
  box.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.isComposing && box.value.trim()) handle(box.value, event);
  });
}

/**
 * Empty the box once what was entered is accepted, unless the user has typed on meanwhile.
 * @param {HTMLInputElement} box
 * @param {(text: string) => Promise<unknown>} add
 */
export function onAdd(box, add) {
  onEnter(box, async (text) => (await add(text)) && box.value === text && (box.value = ""));
}
