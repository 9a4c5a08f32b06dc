// The socket to the editor's process, which holds all the state. It comes back by itself.

import { element } from "./dom.js";

const RETRY_MS = 500;
const TOAST_MS = 6000;

/** @type {Map<string, ((view: any, reveal: number | null) => void)[]>} */
const painters = new Map();
/** @type {Map<number, {resolve: (result: any) => void, reject: (error: Error) => void}>} */
const asked = new Map();
/** @type {Map<string, object>} What each list wants, and the tab, to be said again after a break. */
const windows = new Map();
/** @type {WebSocket | undefined} */
let socket;
let lastId = 0;
let toastTimer = 0;

/**
 * @template View
 * @param {string} name
 * @param {(view: View, reveal: number | null) => void} paint
 */
export function onView(name, paint) {
  painters.set(name, [...(painters.get(name) ?? []), paint]);
}

/**
 * @param {string} name
 * @param {number} first Or -1, to stay on the last rows.
 * @param {number} count
 */
export function wantRows(name, first, count) {
  const message = { window: name, first, count };
  windows.set(name, message);
  send(message);
}

/** The editor sends nothing of the tabs that are not shown. */
export function wantTab(/** @type {string} */ tab) {
  windows.set("tab", { tab });
  send({ tab });
}

/**
 * Give a command. It is rejected with the editor's reason.
 * @param {string} command
 * @param {object} given
 * @returns {Promise<any>}
 */
export function ask(command, given = {}) {
  return new Promise((resolve, reject) => {
    if (send({ id: ++lastId, do: command, with: given })) asked.set(lastId, { resolve, reject });
    else reject(new Error("there is no connection to the editor"));
  });
}

/**
 * Give a command, and show the user why if it fails.
 * @param {string} command
 * @param {object} given
 * @returns {Promise<boolean>} Whether it worked.
 */
export function tell(command, given = {}) {
  return ask(command, given).then(() => true, complain);
}

/** For a command that the user did not knowingly give, whose failure would only puzzle them. */
export const hint = (/** @type {string} */ command, given = {}) =>
  ask(command, given).catch(() => null);

/** @param {Error} error */
export function complain(error) {
  const toast = element("#toast");
  toast.textContent = error.message;
  toast.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.hidden = true), TOAST_MS);
  return false;
}

export function connect() {
  socket = new WebSocket(new URL("socket", location.href.replace(/^http/, "ws")));
  socket.onopen = () => {
    setOffline(false);
    windows.forEach(send);
  };
  socket.onmessage = (event) => {
    try {
      take(JSON.parse(event.data));
    } finally {
      send({ painted: true });
    }
  };
  socket.onclose = () => {
    setOffline(true);
    for (const { reject } of asked.values())
      reject(new Error("the connection to the editor was lost"));
    asked.clear();
    setTimeout(connect, RETRY_MS);
  };
}

/**
 * @param {{
 *   views: Record<string, [object, number | null]>,
 *   answers: {id: number, result?: unknown, error?: string}[],
 * }} batch
 */
function take({ views, answers }) {
  for (const { id, result, error } of answers) {
    if (error === undefined) asked.get(id)?.resolve(result);
    else asked.get(id)?.reject(new Error(error));
    asked.delete(id);
  }
  for (const [name, paints] of painters) {
    if (name in views) paints.forEach((paint) => paint(...views[name]));
  }
}

/** @param {object} message */
function send(message) {
  if (socket?.readyState !== WebSocket.OPEN) return false;
  socket.send(JSON.stringify(message));
  return true;
}

/** @param {boolean} isOffline */
function setOffline(isOffline) {
  element("#offline").hidden = !isOffline;
  document.body.classList.toggle("offline", isOffline);
}
