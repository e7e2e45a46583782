// Starts `chasm lsp` for Chasm files.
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
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("chasm.path") && restart()),
  );
  await restart();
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
  const command = vscode.workspace.getConfiguration("chasm").get("path", "") || "chasm";
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "chasm" }));
  client = new LanguageClient("chasm", "Chasm", { command, args: ["lsp"] }, { documentSelector });
  try {
    await client.start();
  } catch {
    void vscode.window.showErrorMessage("Cannot start the chasm command. Put it on the PATH, or set chasm.path.");
  }
}

module.exports = { activate, deactivate };
