const vscode = require("vscode");
const { findCommand } = require("./command");
const { completeConfiguration, defaultToOpenFile } = require("./configuration");
const { pickArgs, pickProcess } = require("./pickers");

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
  );
}

/** @param {vscode.DebugSession} session */
async function describeAdapter({ workspaceFolder, configuration }) {
  const command = await findCommand(workspaceFolder, configuration.python);
  return new vscode.DebugAdapterExecutable(command, ["dap"], { cwd: workspaceFolder?.uri.fsPath });
}

module.exports = { activate };
