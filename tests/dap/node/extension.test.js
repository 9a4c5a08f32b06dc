// The extension's decisions, against a stand-in for the editor. `make vscode-check` has a real one.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const { beforeEach, test } = require("node:test");

const vscode = {};
const load = Module._load;
Module._load = (name, ...rest) => (name === "vscode" ? vscode : load(name, ...rest));
const SOURCE = "../../../editor_client/vscode/src";
const { findCommand } = require(`${SOURCE}/command`);
const { completeConfiguration, defaultToOpenFile } = require(`${SOURCE}/configuration`);
const { describeAdapter } = require(`${SOURCE}/extension`);
const { asChoice } = require(`${SOURCE}/pickers`);
const { lastWrite, saveTape, seek } = require(`${SOURCE}/tapes`);

let root, folder, settings;

beforeEach(() => {
  root = fs.mkdtempSync(path.join(process.argv[2], "workspace"));
  folder = { uri: { fsPath: root } };
  settings = new Map();
  process.env.PATH = path.join(root, "on-path");
  vscode.workspace = { isTrusted: true, getConfiguration: () => settings };
  vscode.extensions = { getExtension: () => undefined };
  vscode.window = {};
});

function create(name, mode = 0o755) {
  const file = path.join(root, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, "", { mode });
  return file;
}

function selectInterpreter(fsPath) {
  const environments = {
    getActiveEnvironmentPath: () => ({}),
    resolveEnvironment: async () => ({ executable: { uri: { fsPath } } }),
  };
  vscode.extensions.getExtension = () => ({ activate: async () => ({ environments }) });
}

const launch = (attributes) => completeConfiguration(folder, { request: "launch", ...attributes });

test("each place for the command wins over those before it", async () => {
  await assert.rejects(findCommand(folder), /pip install .*scriptdbg\.path/);
  selectInterpreter(create("selected/bin/python"));
  for (const place of ["on-path", "venv/bin", ".venv/bin", "selected/bin"]) {
    const command = create(`${place}/scriptdbg`);
    assert.equal(await findCommand(folder), command);
  }
  const python = [create("named/bin/python"), "-u"];
  const named = create("named/bin/scriptdbg");
  assert.equal(await findCommand(folder, python), named);
  const chosen = create("tools/debugger");
  settings.set("path", "${workspaceFolder}/tools/debugger");
  assert.equal(await findCommand(folder, python), chosen);
});

test("a child process's session has its parent's command", async () => {
  vscode.DebugAdapterExecutable = class {
    constructor(command) {
      this.command = command;
    }
  };
  const command = create("named/bin/scriptdbg");
  const configuration = { python: create("named/bin/python") };
  const parentSession = { type: "scriptdbg", workspaceFolder: folder, configuration };
  const child = { ...parentSession, configuration: {}, parentSession };
  assert.equal((await describeAdapter(child)).command, command);
});

test("a wrong setting is named, not passed over", async () => {
  create("on-path/scriptdbg");
  create("tools/debugger", 0o644);
  settings.set("path", "tools/debugger");
  await assert.rejects(findCommand(folder), /"scriptdbg\.path" names tools\/debugger/);
});

test("an untrusted workspace gives no command", async () => {
  create(".venv/bin/scriptdbg");
  vscode.workspace.isTrusted = false;
  await assert.rejects(findCommand(folder), /trust/);
});

test("with no launch.json, the open script is the program", () => {
  const document = { languageId: "gdscript", fileName: "/game/main.gd" };
  vscode.window.activeTextEditor = { document };
  const { request, program, noDebug } = defaultToOpenFile({ noDebug: true });
  assert.deepEqual([request, program, noDebug], ["launch", "/game/main.gd", true]);
  document.languageId = "markdown";
  assert.throws(() => defaultToOpenFile({}), /Open a saved Python or GDScript file/);
});

test("a graph is a program for the VM, and other JSON is none", async () => {
  const document = { languageId: "json", fileName: "/game/door.graph.json" };
  vscode.window.activeTextEditor = { document };
  const { program } = defaultToOpenFile({});
  assert.deepEqual(await launch({ program }), { request: "launch", program, cwd: root });
  document.fileName = "/game/package.json";
  assert.throws(() => defaultToOpenFile({}), /Open a saved/);
});

test("a target behind a gateway is picked by its address, never by its pid", () => {
  const here = { pid: 7, name: "main.gd", address: "127.0.0.1:4000" };
  assert.equal(asChoice(here).target, "7");
  const { target, description } = asChoice({ ...here, via: "ws", host: "phone" });
  assert.deepEqual([target, description], [here.address, "pid 7@phone, by ws"]);
});

test("Python gets debugpy's defaults, and GDScript only a folder", async () => {
  const envFile = create(".env");
  selectInterpreter("/selected/python");
  assert.deepEqual(await launch({ module: "app" }), {
    request: "launch",
    module: "app",
    cwd: root,
    python: "/selected/python",
    envFile,
    console: "integratedTerminal",
    internalConsoleOptions: "neverOpen",
  });
  assert.deepEqual(await launch({ program: "a.gd" }), {
    request: "launch",
    program: "a.gd",
    cwd: root,
  });
});

test("a tape is a program, and no Python one", async () => {
  vscode.window.activeTextEditor = { document: { languageId: "json", fileName: "/a.tape" } };
  const { program } = defaultToOpenFile({});
  assert.deepEqual(await launch({ program }), { request: "launch", program: "/a.tape", cwd: root });
});

test("the commands for tapes send the adapter's own requests", async () => {
  const sent = [];
  const customRequest = async (...request) => {
    sent.push(request);
    return { frame: 1, frames: 2, inexact: ["[x](command:y)"] };
  };
  vscode.debug = { activeDebugSession: { type: "node", customRequest } };
  await assert.rejects(seek(), /No scriptdbg session/);
  vscode.debug.activeDebugSession.type = "scriptdbg";
  vscode.debug.activeStackItem = { frameId: 4 };
  let warning;
  vscode.window.showInputBox = async () => "-5";
  vscode.window.showSaveDialog = async () => ({ fsPath: "/a.tape" });
  vscode.window.showWarningMessage = (text) => (warning = text);
  await seek();
  await lastWrite({ container: { variablesReference: 7 }, variable: { name: "hp" } });
  vscode.window.showInputBox = async () => "a.b";
  await lastWrite();
  vscode.window.showInputBox = async () => undefined;
  await lastWrite();
  await saveTape();
  assert.deepEqual(sent, [
    ["scriptdbg/tape"],
    ["scriptdbg/seek", { frame: "-5" }],
    ["scriptdbg/lastWrite", { variablesReference: 7, name: "hp" }],
    ["scriptdbg/lastWrite", { frameId: 4, name: "a.b" }],
    ["scriptdbg/saveTape", { path: "/a.tape" }],
  ]);
  assert.match(warning, /may differ: \[x\] \(command/);
});

test("what is given is kept", async () => {
  create(".env");
  selectInterpreter("/selected/python");
  const given = { module: "a", cwd: "/b", python: "c", envFile: "d", console: "internalConsole" };
  assert.deepEqual(await launch(given), { request: "launch", ...given });
  assert.equal((await launch({ module: "a", pythonPath: "older" })).python, "older");
});

test("what is not there is left out", async () => {
  create(".env/bin/python");
  const { python, envFile } = await launch({ program: "a.py" });
  assert.deepEqual([python, envFile], [undefined, undefined]);
});

test("with no folder open, the program runs in its own", async () => {
  folder = undefined;
  assert.equal((await launch({ program: "/scripts/a.py" })).cwd, "/scripts");
});
