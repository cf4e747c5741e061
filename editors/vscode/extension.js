const { commands, window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

async function start() {
  const [command, ...args] = workspace.getConfiguration("bannerman").get("command");
  // Windows looks for a program in the working folder first, so that must not be the folder that was opened.
  const server = { command, args, options: { cwd: __dirname } };
  client = new LanguageClient("bannerman", "Bannerman", server, { documentSelector: [{ language: "bannerman" }] });
  await client.start().catch(() => explain(command));
}

async function explain(command) {
  if (await window.showErrorMessage(`Bannerman could not be started with "${command}".`, "Say where it is")) {
    await commands.executeCommand("workbench.action.openSettings", "bannerman.command");
  }
}

async function stop() {
  if (client?.isRunning()) await client.stop();
}

exports.activate = (context) => {
  const restart = (change) => change.affectsConfiguration("bannerman.command") && stop().then(start);
  context.subscriptions.push(workspace.onDidChangeConfiguration(restart));
  start();
};
exports.deactivate = stop;
