// Starts `chasm lsp` for Chasm files, and `chasm dap` to debug them.
"use strict";

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/**
 * @param {vscode.ExtensionContext} context
 * @returns {Promise<void>}
 */
async function activate(context) {
  context.subscriptions.push(
    vscode.commands.registerCommand("chasm.restartServer", restart),
    vscode.debug.registerDebugAdapterDescriptorFactory("chasm", {
      createDebugAdapterDescriptor: () => new vscode.DebugAdapterExecutable(command(), ["dap"]),
    }),
    vscode.debug.registerDebugConfigurationProvider("chasm", { resolveDebugConfiguration }),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("chasm.path") && restart()),
  );
  await restart();
}

/** @returns {string} */
function command() {
  return vscode.workspace.getConfiguration("chasm").get("path", "") || "chasm";
}

/**
 * Without a launch.json, it debugs the open file.
 * @param {vscode.WorkspaceFolder | undefined} folder
 * @param {vscode.DebugConfiguration} given
 * @returns {vscode.DebugConfiguration}
 */
function resolveDebugConfiguration(folder, given) {
  const usual = { type: "chasm", request: "launch", name: "Debug", program: "${file}", cwd: folder?.uri.fsPath };
  return { ...usual, ...given };
}

/** @returns {Promise<void>} */
async function deactivate() {
  const old = client;
  client = undefined;
  if (old?.isRunning()) await old.dispose();
}

/** @returns {Promise<void>} */
async function restart() {
  await deactivate();
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "chasm" }));
  client = new LanguageClient("chasm", "Chasm", { command: command(), args: ["lsp"] }, { documentSelector });
  try {
    await client.start();
  } catch {
    void vscode.window.showErrorMessage("Cannot start the chasm command. Put it on the PATH, or set chasm.path.");
  }
}

module.exports = { activate, deactivate };
