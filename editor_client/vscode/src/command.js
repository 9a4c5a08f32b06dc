// Finds the `scriptdbg` command.

const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const vscode = require("vscode");
const { selectedInterpreter } = require("./interpreter");

const ON_WINDOWS = process.platform === "win32";
const SCRIPTS_FOLDER = ON_WINDOWS ? "Scripts" : "bin";
const COMMAND = ON_WINDOWS ? "scriptdbg.exe" : "scriptdbg";

/**
 * The command's path. If there is none, the error says what to do.
 * @param {vscode.WorkspaceFolder | undefined} folder
 * @param {string | string[]} [python] The launch configuration's.
 */
async function findCommand(folder, python) {
  if (!vscode.workspace.isTrusted) {
    throw new Error("scriptdbg runs only in a workspace that you trust.");
  }
  const root = folder?.uri.fsPath;
  const setting = vscode.workspace.getConfiguration("scriptdbg", folder?.uri).get("path");
  if (setting) return fromSetting(setting, root);

  const interpreter = [python].flat()[0] ?? (await selectedInterpreter(folder));
  const found = search(COMMAND, [...environmentFolders(interpreter, root), ...pathFolders()]);
  if (found) return found;
  throw new Error(
    "The scriptdbg command is not in this workspace's Python environment or on PATH. " +
      'Install it by running "pip install ." in the folder of its source, ' +
      'or put its path in the setting "scriptdbg.path".',
  );
}

/**
 * @param {string} setting
 * @param {string | undefined} root
 */
function fromSetting(setting, root = os.homedir()) {
  const expanded = setting
    .replace(/^~(?=[/\\])/, () => os.homedir())
    .replace("${workspaceFolder}", () => root);
  const isName = expanded === path.basename(expanded);
  const found = search(expanded, isName ? pathFolders() : [root]);
  if (found) return found;
  throw new Error(
    `The setting "scriptdbg.path" names ${expanded}, which is not a command that can be run. ` +
      "Correct it, or clear it to have scriptdbg looked for.",
  );
}

/**
 * @param {string | undefined} interpreter Its file, or its environment's folder.
 * @param {string | undefined} root
 */
function environmentFolders(interpreter, root) {
  const folders = [];
  if (interpreter && path.isAbsolute(interpreter)) {
    const beside = path.dirname(interpreter);
    folders.push(beside, ...[beside, interpreter].map((each) => path.join(each, SCRIPTS_FOLDER)));
  }
  if (root) folders.push(...[".venv", "venv"].map((name) => path.join(root, name, SCRIPTS_FOLDER)));
  return folders;
}

function pathFolders() {
  return (process.env.PATH ?? "").split(path.delimiter).filter(path.isAbsolute);
}

/**
 * @param {string} name
 * @param {string[]} folders
 */
function search(name, folders) {
  return folders.map((folder) => path.resolve(folder, name)).find(isExecutable);
}

/** @param {string} file */
function isExecutable(file) {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

module.exports = { findCommand };
