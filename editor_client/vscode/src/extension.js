const vscode = require("vscode");
const { findCommand } = require("./command");
const { completeConfiguration, defaultToOpenFile } = require("./configuration");
const { pickArgs, pickProcess } = require("./pickers");
const { debugTape, lastWrite, saveTape, seek } = require("./tapes");

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  context.subscriptions.push(
    vscode.debug.registerDebugConfigurationProvider("scriptdbg", {
      resolveDebugConfiguration: (_folder, configuration) => defaultToOpenFile(configuration),
      resolveDebugConfigurationWithSubstitutedVariables: completeConfiguration,
    }),
    vscode.debug.registerDebugAdapterDescriptorFactory("scriptdbg", {
      createDebugAdapterDescriptor: describeAdapter,
    }),
    vscode.commands.registerCommand("scriptdbg.pickProcess", pickProcess),
    vscode.commands.registerCommand("scriptdbg.pickArgs", () => pickArgs(context.workspaceState)),
    vscode.commands.registerCommand("scriptdbg.debugTape", debugTape),
    vscode.commands.registerCommand("scriptdbg.seek", seek),
    vscode.commands.registerCommand("scriptdbg.lastWrite", lastWrite),
    vscode.commands.registerCommand("scriptdbg.saveTape", saveTape),
  );
}

/** @param {vscode.DebugSession} session */
async function describeAdapter(session) {
  // A child process's configuration does not name the Python beside which the command may be.
  if (session.parentSession?.type === session.type) return describeAdapter(session.parentSession);
  const { workspaceFolder, configuration } = session;
  const command = await findCommand(workspaceFolder, configuration.python);
  return new vscode.DebugAdapterExecutable(command, ["dap"], { cwd: workspaceFolder?.uri.fsPath });
}

module.exports = { activate, describeAdapter };
