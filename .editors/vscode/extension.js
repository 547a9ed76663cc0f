const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const server = { command: workspace.getConfiguration("weft").get("path"), args: ["lsp"] };
  client = new LanguageClient("weft", "weft", server, { documentSelector: [{ language: "weft" }] });
  return client.start();
};

exports.deactivate = () => client?.stop();
