/** Answers to the server's requests for what LSP gives a server no way to ask. */
import * as vscode from "vscode";
import type { LanguageClient, StaticFeature } from "vscode-languageclient/node";
import type { Protocol } from "../../../webview/src/rpc/protocol.generated";
import { isCurrent } from "./reloading";
import { same, shows, tabOf } from "./tabs";

type Requests = Protocol["editorRequests"];
type Handler<Row extends Requests[keyof Requests]> = (params: Row["params"]) => Promise<Row["result"]>;

const SEVERITIES = ["error", "warning", "information", "hint"] as const;
const CHECK_LIMIT_MS = 1800;
const QUIET_MS = 300;

export type ShowChat = Handler<Requests["pillion/editor/chat"]>;

const own: { [Method in Exclude<keyof Requests, "pillion/editor/chat">]: Handler<Requests[Method]> } = {
  "pillion/editor/save": async ({ uri, version }) => ({ saved: await save(vscode.Uri.parse(uri), version) }),
  "pillion/editor/diagnostics": async ({ uri, wait }) => {
    const file = vscode.Uri.parse(uri);
    const found = wait ? await check(file) : vscode.languages.getDiagnostics(file);
    const diagnostics = found.map(({ range, severity, message, source }) => ({
      line: range.start.line,
      severity: SEVERITIES[severity],
      message,
      source,
    }));
    return { diagnostics };
  },
  "pillion/editor/definitions": locations("vscode.executeDefinitionProvider"),
  "pillion/editor/references": locations("vscode.executeReferenceProvider"),
};

export function answerEditorRequests(client: LanguageClient, showChat: ShowChat): void {
  const handlers = { ...own, "pillion/editor/chat": showChat };
  const feature: StaticFeature = {
    fillClientCapabilities(capabilities) {
      capabilities.experimental = { ...capabilities.experimental, pillion: { editorRequests: Object.keys(handlers) } };
    },
    initialize() {},
    getState: () => ({ kind: "static" }),
    clear() {},
  };
  client.registerFeature(feature);
  for (const [method, handler] of Object.entries(handlers))
    client.onRequest(method, (params): Promise<object> => handler(params as never));
}

async function save(file: vscode.Uri, version: number): Promise<boolean> {
  const document = vscode.workspace.textDocuments.find(({ uri }) => same(uri, file));
  if (document?.version !== version) return false;
  // VS Code can skip format-on-save for the active tab alone, and switching tabs would misdirect the user's typing.
  if (shows(vscode.window.tabGroups.activeTabGroup.activeTab, file)) {
    await vscode.commands.executeCommand("workbench.action.files.saveWithoutFormatting");
  }
  return !document.isDirty || (document.version === version && document.save());
}

/** Most checkers look only at files that have a tab, so a closed file gets one in the background meanwhile. */
async function check(file: vscode.Uri): Promise<vscode.Diagnostic[]> {
  const document = await vscode.workspace.openTextDocument(file);
  if (document.languageId === "plaintext") return vscode.languages.getDiagnostics(file);
  if (!(await isCurrent(document))) return [];
  const closed = !tabOf(file);
  const options = { background: true, preserveFocus: true, preview: false };
  await Promise.all([settled(file), closed && vscode.commands.executeCommand("vscode.open", file, options)]);
  const found = vscode.languages.getDiagnostics(file);
  const tab = closed && tabOf(file);
  if (tab && !tab.isActive && !tab.isDirty) await vscode.window.tabGroups.close(tab, true);
  return found;
}

/** No checker says when it is done, so wait until the file's diagnostics have changed and then held still. */
function settled(file: vscode.Uri): Promise<void> {
  return new Promise((resolve) => {
    let quiet: NodeJS.Timeout | undefined;
    const limit = setTimeout(done, CHECK_LIMIT_MS);
    const listener = vscode.languages.onDidChangeDiagnostics(({ uris }) => {
      if (!uris.some((uri) => same(uri, file))) return;
      clearTimeout(quiet);
      quiet = setTimeout(done, QUIET_MS);
    });
    function done() {
      clearTimeout(limit);
      clearTimeout(quiet);
      listener.dispose();
      resolve();
    }
  });
}

function locations(command: string): Handler<Requests["pillion/editor/definitions"]> {
  return async ({ uri, position }) => {
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
    if (!(await isCurrent(document))) return { locations: [] };
    const at = new vscode.Position(position.line, position.character);
    const found = await vscode.commands.executeCommand<(vscode.Location | vscode.LocationLink)[]>(
      command,
      document.uri,
      at,
    );
    return {
      locations: found.map((place) =>
        "targetUri" in place
          ? { uri: place.targetUri.toString(), line: (place.targetSelectionRange ?? place.targetRange).start.line }
          : { uri: place.uri.toString(), line: place.range.start.line },
      ),
    };
  };
}
