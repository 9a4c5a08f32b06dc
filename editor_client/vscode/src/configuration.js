// Fills in what a launch configuration leaves out. For Python, the defaults are those that
// debugpy's extension gives, so that a launch.json written for it behaves the same.

const fs = require("node:fs");
const path = require("node:path");
const vscode = require("vscode");
const { selectedInterpreter } = require("./interpreter");

/**
 * With no launch.json, F5 gives a configuration that has at most `noDebug`.
 * @param {vscode.DebugConfiguration} configuration
 */
function defaultToOpenFile(configuration) {
  if (configuration.type || configuration.request) return configuration;
  const document = vscode.window.activeTextEditor?.document;
  const isProgram =
    ["python", "gdscript"].includes(document?.languageId) ||
    /\.(graph\.json|tape)$/.test(document?.fileName);
  if (!isProgram || document.isUntitled) {
    throw new Error(
      "Open a saved Python or GDScript file, a graph or a tape, or create a launch.json.",
    );
  }
  const program = document.fileName;
  const name = path.basename(program);
  return { ...configuration, type: "scriptdbg", request: "launch", name, program };
}

/**
 * @param {vscode.WorkspaceFolder | undefined} folder
 * @param {vscode.DebugConfiguration} configuration With its variables replaced.
 */
async function completeConfiguration(folder, configuration) {
  if (configuration.request !== "launch") return configuration;
  const completed = { ...configuration };
  const program = String(completed.program ?? "");
  const root = folder?.uri.fsPath;

  completed.cwd ||= root ?? (path.isAbsolute(program) ? path.dirname(program) : undefined);
  if (!/\.(gd|graph\.json|tape)$/.test(program)) {
    completed.python ||= completed.pythonPath || (await selectedInterpreter(folder));
    completed.console ??= "integratedTerminal";
    const envFile = root && path.join(root, ".env");
    // A virtual environment can have that name too.
    if (envFile && fs.statSync(envFile, { throwIfNoEntry: false })?.isFile()) {
      completed.envFile ??= envFile;
    }
  }
  // The Debug Console would otherwise cover the terminal in which the program asks for input.
  if (completed.console === "integratedTerminal") completed.internalConsoleOptions ??= "neverOpen";
  return completed;
}

module.exports = { completeConfiguration, defaultToOpenFile };
