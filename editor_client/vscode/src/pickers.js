// ${command:pickProcess} and ${command:pickArgs}. An answer of undefined cancels the session.

const { execFile } = require("node:child_process");
const { promisify } = require("node:util");
const vscode = require("vscode");
const { findCommand } = require("./command");

/** A target behind a gateway goes by its address, since its pid is another machine's. */
function asChoice({ pid, name, address, via, host }) {
  if (!via) return { label: name, description: `pid ${pid}, ${address}`, target: String(pid) };
  return { label: name, description: `pid ${pid}@${host ?? via}, by ${via}`, target: address };
}

/** @returns {Promise<string | undefined>} What names a listed target, or a pid that is typed. */
async function pickProcess() {
  const targets = (await listTargets()).map(asChoice);
  const picker = vscode.window.createQuickPick();
  picker.placeholder = targets.length
    ? "Choose a program, or type the pid of a Python 3.14 or later"
    : 'Start a program with "scriptdbg run", or type the pid of a Python 3.14 or later';
  picker.matchOnDescription = true;
  picker.ignoreFocusOut = true;
  picker.items = targets;
  picker.onDidChangeValue((text) => {
    const pid = text.trim();
    const isNew = /^\d+$/.test(pid) && !targets.some(({ target }) => target === pid);
    picker.items = isNew ? [{ label: `Attach to pid ${pid}`, target: pid }, ...targets] : targets;
  });
  return new Promise((resolve) => {
    picker.onDidAccept(() => picker.selectedItems[0] && resolve(picker.selectedItems[0].target));
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  }).finally(() => picker.dispose());
}

/** @returns {Promise<{pid: number, name: string, address: string, via?: string, host?: string}[]>} */
async function listTargets() {
  // VS Code does not tell a variable's command which folder the configuration is from.
  const open = vscode.window.activeTextEditor?.document.uri;
  const folder =
    (open && vscode.workspace.getWorkspaceFolder(open)) ?? vscode.workspace.workspaceFolders?.[0];
  const { stdout } = await promisify(execFile)(await findCommand(folder), ["targets", "--json"]);
  return stdout
    .split("\n")
    .filter((line) => line.trim())
    .map((line) => JSON.parse(line));
}

/** @param {vscode.Memento} memory Keeps the last answer, to offer it again. */
async function pickArgs(memory) {
  const args = await vscode.window.showInputBox({
    prompt: "The program's arguments, quoted as for a shell",
    value: memory.get("args"),
    ignoreFocusOut: true,
  });
  if (args !== undefined) await memory.update("args", args);
  return args;
}

module.exports = { asChoice, pickArgs, pickProcess };
