// Debugs one program with VS Code's own test client, and prints what it saw as JSON.
//
//     node drive_adapter.js '{"command": ..., "port": ..., "program": ..., "line": ...}'

const { DebugClient } = require("@vscode/debugadapter-testsupport");

async function drive({ command, port, program, line, patience }) {
  const client = new DebugClient(command, "dap", "scriptdbg", {}, true);
  client.defaultTimeout = patience;
  await client.start(port);
  let output = "";
  client.on("output", ({ body }) => {
    if (body.category === "stdout") output += body.output;
  });

  const [stop] = await Promise.all([
    client.waitForEvent("stopped"),
    client.hitBreakpoint({ program }, { path: program, line }),
  ]);
  const { threadId } = stop.body;
  const { threads } = (await client.threadsRequest()).body;
  const atBreakpoint = await look(client, threadId);

  const [step] = await Promise.all([
    client.waitForEvent("stopped"),
    client.nextRequest({ threadId }),
  ]);
  const afterStep = await look(client, threadId);

  const [exit] = await Promise.all([
    client.waitForEvent("exited"),
    client.waitForEvent("terminated"),
    client.continueRequest({ threadId }),
  ]);
  await client.stop();
  const { exitCode } = exit.body;
  return { stops: [stop.body, step.body], threads, atBreakpoint, afterStep, output, exitCode };
}

async function look(client, threadId) {
  const { stackFrames } = (await client.stackTraceRequest({ threadId })).body;
  const { scopes } = (await client.scopesRequest({ frameId: stackFrames[0].id })).body;
  const { variablesReference } = scopes[0];
  const { variables } = (await client.variablesRequest({ variablesReference })).body;
  return {
    stack: stackFrames.map(({ name, line }) => [name, line]),
    locals: Object.fromEntries(variables.map(({ name, value }) => [name, value])),
  };
}

drive(JSON.parse(process.argv[2])).then((seen) => console.log(JSON.stringify(seen)));
