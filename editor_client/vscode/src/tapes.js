// The commands for tapes and going back. Step Back and Reverse are VS Code's own.

const path = require("node:path");
const vscode = require("vscode");

const TAPES = { Tapes: ["tape"] };

/** @param {vscode.Uri} [file] From the explorer's menu. */
async function debugTape(file) {
  file ??= (await vscode.window.showOpenDialog({ filters: TAPES }))?.[0];
  if (!file) return;
  const program = file.fsPath;
  const launch = { type: "scriptdbg", request: "launch", name: path.basename(program), program };
  await vscode.debug.startDebugging(vscode.workspace.getWorkspaceFolder(file), launch);
}

async function seek() {
  const session = activeSession();
  const { frame, frames } = await session.customRequest("scriptdbg/tape");
  const wanted = await vscode.window.showInputBox({
    prompt: `Now at frame ${frame} of ${frames}. Give a frame, +N, -N or end.`,
  });
  if (wanted?.trim()) await session.customRequest("scriptdbg/seek", { frame: wanted });
}

/** @param {{container: object, variable: object}} [row] From a variable's menu. */
async function lastWrite(row) {
  const session = activeSession();
  const wanted = row?.variable ? placeOf(row) : await askForPlace();
  if (wanted) await session.customRequest("scriptdbg/lastWrite", wanted);
}

function placeOf({ container, variable }) {
  const variablesReference = container?.variablesReference;
  if (variablesReference) return { variablesReference, name: variable.name };
  return { frameId: selectedFrame(), name: variable.evaluateName ?? variable.name };
}

async function askForPlace() {
  const editor = vscode.window.activeTextEditor;
  const name = await vscode.window.showInputBox({
    prompt: "Go back to the last write of this variable, member or element",
    value: editor?.document.getText(editor.selection),
  });
  return name?.trim() ? { frameId: selectedFrame(), name } : undefined;
}

/** VS Code tells this from 1.90 on. Without it the adapter takes the frame that stopped. */
function selectedFrame() {
  return vscode.debug.activeStackItem?.frameId;
}

async function saveTape() {
  const session = activeSession();
  const folder = session.workspaceFolder?.uri;
  const defaultUri = folder && vscode.Uri.joinPath(folder, "run.tape");
  const file = await vscode.window.showSaveDialog({ defaultUri, filters: TAPES });
  if (!file) return;
  const saved = await session.customRequest("scriptdbg/saveTape", { path: file.fsPath });
  const done = `Saved the tape, up to frame ${saved.frames}.`;
  if (saved.inexact.length) {
    // A notification makes links of Markdown, and a reason may come from a tape.
    const why = saved.inexact.join("; ").replaceAll("](", "] (");
    vscode.window.showWarningMessage(`${done} A replay may differ: ${why}.`);
  } else {
    vscode.window.showInformationMessage(done);
  }
}

function activeSession() {
  const session = vscode.debug.activeDebugSession;
  if (session?.type !== "scriptdbg") throw new Error("No scriptdbg session is active.");
  return session;
}

module.exports = { debugTape, lastWrite, saveTape, seek };
