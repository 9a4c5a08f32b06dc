// Files that are too large for a message on the socket.

import { complain } from "./editor.js";

/**
 * It is rejected with the editor's reason.
 * @param {string} address
 * @param {RequestInit} options
 */
export async function request(address, options = {}) {
  // Under the page's own policy, some browsers give the origin as `null`, which is refused.
  const response = await fetch(address, { referrerPolicy: "same-origin", ...options });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/**
 * @param {string} route
 * @param {string} name
 * @param {Blob} body
 */
export function upload(route, name, body) {
  return request(`${route}?${new URLSearchParams({ name })}`, { method: "PUT", body });
}

/**
 * Have a button ask for a file, and be busy until that has been taken or refused.
 * @param {HTMLButtonElement} opener
 * @param {HTMLInputElement} chooser
 * @param {(file: File) => Promise<unknown>} take
 */
export function onFileChosen(opener, chooser, take) {
  opener.onclick = () => chooser.click();
  chooser.onchange = async () => {
    const [file] = chooser.files ?? [];
    opener.ariaBusy = "true";
    if (file) await take(file).catch(complain);
    opener.ariaBusy = null;
    chooser.value = ""; // So that the same file can be chosen again.
  };
}
