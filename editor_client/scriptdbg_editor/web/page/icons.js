// Each is a path on a grid of 16, stroked in the text's colour. One that starts with ! is filled.

const SVG = "http://www.w3.org/2000/svg";

const PATHS = {
  play: "!M4.5 3v10l8.5-5z",
  pause: "!M4.5 3.5H6v9H4.5zM10 3.5h1.5v9H10z",
  over: "M2.5 8.5a5.7 5.2 0 0 1 10.8-1.5M13.5 3.2V7.2H9.5M8 11.5a.6.6 0 1 0 .01 0",
  into: "M8 1.5V9M4.8 6 8 9.2 11.2 6M8 12.5a.6.6 0 1 0 .01 0",
  out: "M8 9.5V2M4.8 5 8 1.8 11.2 5M8 12.5a.6.6 0 1 0 .01 0",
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
