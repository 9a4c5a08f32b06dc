// Each is a path on a grid of 16, stroked in the text's colour. One that starts with ! is filled.

const SVG = "http://www.w3.org/2000/svg";

const PATHS = {
  play: "!M4.5 3v10l8.5-5z",
  pause: "!M4.5 3.5H6v9H4.5zM10 3.5h1.5v9H10z",
  over: "M2.5 8.5a5.7 5.2 0 0 1 10.8-1.5M13.5 3.2V7.2H9.5M8 11.5a.6.6 0 1 0 .01 0",
  into: "M8 1.5V9M4.8 6 8 9.2 11.2 6M8 12.5a.6.6 0 1 0 .01 0",
  out: "M8 9.5V2M4.8 5 8 1.8 11.2 5M8 12.5a.6.6 0 1 0 .01 0",
  reverse: "!M13 3.5v9L6.2 8zM3 3.5h.6v9H3z",
  stepBack: "M13.5 8.5a5.7 5.2 0 0 0-10.8-1.5M2.5 3.2V7.2h4M8 11.5a.6.6 0 1 0 .01 0",
  record: "M8 4a4 4 0 1 0 .01 0",
  history: "M3 6A5.3 5.3 0 1 1 2.8 9M2.6 2.9v3.3h3.3M8.2 5.3v3l2 1.3",
  open: "M8 10V2.5M5 5.3l3-3 3 3M3 11v2.5h10V11",
  restart: "M3.2 5.8A5.2 5.2 0 1 1 2.9 9M2.8 2.5V6h3.5",
  stop: "!M4 4h8v8H4z",
  skip: "M8 3.5a4.5 4.5 0 1 0 .01 0M2.5 13.5l11-11",
  theme: "M8 2.5a5.5 5.5 0 1 0 .01 0M8 2.5v11M8 5h4.5M8 8h5.5M8 11h4.5",
  help: "M5.5 5.8a2.5 2.5 0 1 1 3.7 2.2C8.4 8.5 8 9 8 10M8 12.8v.1",
  clear: "M3 4.5h10M6.5 4.3V2.8h3v1.5M4.5 4.5l.5 9h6l.5-9",
  group: "M2.5 5.5 8 2.8l5.5 2.7L8 8.2zM2.5 8.3 8 11l5.5-2.7M2.5 11 8 13.7l5.5-2.7",
  warning: "M8 2.5 14 13H2zM8 6.7v2.5M8 11.2v.01",
  freeze: "M8 2v12M2.8 5l10.4 6M2.8 11l10.4-6M6.3 2.7 8 4.3l1.7-1.6M6.3 13.3 8 11.7l1.7 1.6",
  advance: "M3.5 3.5v9L10 8zM12.5 3.5v9",
  camera: "M2 5h2.8l1-1.7h4.4l1 1.7H14v7.7H2zM8 6.6a2 2 0 1 0 .01 0",
  pin: "M5.5 2.5h5M6.5 2.5v4L4.3 9.5h7.4L9.5 6.5v-4M8 9.5V14",
  edit: "M3 13l.7-3 7-7L13 5.3l-7 7z",
  close: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  fold: "M6.5 4.5 10 8l-3.5 3.5",
  enlarge: "M9.5 3H13v3.5M6.5 13H3V9.5M13 3 9.5 6.5M3 13l3.5-3.5",
  watch:
    "M1.5 8C3 5.2 5.3 3.8 8 3.8S13 5.2 14.5 8C13 10.8 10.7 12.2 8 12.2S3 10.8 1.5 8zM8 6.3a1.7 1.7 0 1 0 .01 0",
  lock: "M4 7.5h8v6H4zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5",
  save: "M8 2.5V10M5 7.2l3 3 3-3M3 11v2.5h10V11",
  back: "M9.5 4.5 6 8l3.5 3.5",
  plus: "M3.5 8h9M8 3.5v9",
  minus: "M3.5 8h9",
  fit: "M2 4v8M14 4v8M4.5 8h7M6.3 6 4.3 8l2 2M9.7 6l2 2-2 2",
  timeline: "M2 2.5v11M4.5 4h4M6.5 8h5M9.5 12H14",
  list: "M3 4h.01M3 8h.01M3 12h.01M6 4h7M6 8h7M6 12h7",
  prompt: "M3 4.5 6.5 8 3 11.5M8.5 12H13",
  graph: "M2 2.5v11h12M4.5 10.5 7 6.5l2.5 2.5L13 4",
  funnel: "M2.5 3.5h11L9.3 8.6v4.2l-2.6-1.2v-3z",
  say: "M2.5 3h11v7.5H8L5 13.2v-2.7H2.5z",
  flame: "M2.5 2.5h11V6h-11zM2.5 6v3.7h8V6M7 6v7.5H2.5V9.7",
  compare: "M3 5.5h9.5M10.3 3l2.5 2.5L10.3 8M13 10.5H3.5M5.7 8l-2.5 2.5L5.7 13",
  tick: "M4.5 8.3 7 10.7l4.5-5.4",
  script: "M5.5 5 2.5 8l3 3M10.5 5l3 3-3 3",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  const path = document.createElementNS(SVG, "path");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("class", PATHS[name].startsWith("!") ? "icon filled" : "icon");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", PATHS[name].replace("!", ""));
  svg.append(path);
  return svg;
}

/** Draw those that the document asks for with `data-icon`. */
export function drawIcons() {
  for (const each of document.querySelectorAll("[data-icon]")) {
    each.prepend(icon(/** @type {IconName} */ (each.getAttribute("data-icon"))));
  }
}
