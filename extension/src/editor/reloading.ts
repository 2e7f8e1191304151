import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { tabOf } from "./tabs";

const RELOAD_LIMIT_MS = 1000;
const POLL_MS = 25;

const withLf = (text: string) => text.replace(/\r\n?/g, "\n");

/**
 * Whether the document has the text that the server knows, after a short wait for that.
 *
 * VS Code holds a closed file's text for minutes, and reloads it only when its watcher reports a write. That comes
 * late on a busy machine, and never for a file that is not watched.
 */
export async function isCurrent(document: vscode.TextDocument): Promise<boolean> {
  const { uri, encoding } = document;
  if (document.isDirty || tabOf(uri)) return true;
  const saved = withLf(await vscode.workspace.decode(await vscode.workspace.fs.readFile(uri), { encoding }));
  const deadline = Date.now() + RELOAD_LIMIT_MS;
  while (withLf(document.getText()) !== saved) {
    if (Date.now() > deadline) return false;
    await sleep(POLL_MS);
  }
  return true;
}
