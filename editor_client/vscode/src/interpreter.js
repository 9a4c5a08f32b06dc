const vscode = require("vscode");

/**
 * The interpreter that is selected in the Python extension, if that is installed and has one.
 * @param {vscode.WorkspaceFolder | undefined} folder
 * @returns {Promise<string | undefined>}
 */
async function selectedInterpreter(folder) {
  const python = await vscode.extensions.getExtension("ms-python.python")?.activate();
  if (!python?.environments) return undefined;
  // The active path can be an environment's folder, or a bare "python" that does not exist.
  const active = python.environments.getActiveEnvironmentPath(folder?.uri);
  const environment = await python.environments.resolveEnvironment(active);
  return environment?.executable.uri?.fsPath;
}

module.exports = { selectedInterpreter };
