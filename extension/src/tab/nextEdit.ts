/** Shows the server's next edit. Tab jumps to it and Tab applies it; with none shown, the key is not bound at all. */
import { basename } from "node:path";
import * as vscode from "vscode";

import { ask, type Supervisor } from "../server/supervisor";
import { say } from "../words";

const PAUSE_MS = 250;
const LONGEST_SHOWN = 240;

interface Proposal {
  document: vscode.TextDocument;
  range: vscode.Range;
  text: string;
  /** The proposal lasts while the cursor stays on this line. */
  from: { document: vscode.TextDocument; line: number };
}

const color = (name: string) => new vscode.ThemeColor(name);

export class NextEdit {
  private proposal?: Proposal;
  private timer?: NodeJS.Timeout;
  /** Counts changes, so that an answer about older text is dropped. */
  private round = 0;
  private jumping = false;
  private readonly change = vscode.window.createTextEditorDecorationType({
    backgroundColor: color("diffEditor.removedTextBackground"),
    textDecoration: "line-through",
    overviewRulerColor: color("editorOverviewRuler.modifiedForeground"),
    after: { backgroundColor: color("diffEditor.insertedTextBackground"), color: color("editor.foreground") },
  });
  private readonly hint = vscode.window.createTextEditorDecorationType({
    after: { color: color("editorGhostText.foreground"), margin: "0 0 0 3ch", fontStyle: "italic" },
  });

  constructor(private readonly server: Supervisor) {}

  register(): vscode.Disposable[] {
    return [
      this.change,
      this.hint,
      { dispose: () => this.clear() },
      vscode.workspace.onDidChangeTextDocument((event) => this.textChanged(event)),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => this.cursorMoved(textEditor)),
      vscode.window.onDidChangeActiveTextEditor(() => this.jumping || this.clear()),
    ];
  }

  commands(): Record<string, () => unknown> {
    return {
      "pillion.nextEdit.accept": () => this.accept(),
      "pillion.nextEdit.dismiss": () => {
        this.clear();
        return ask(this.server, "pillion/edit/dismiss", {});
      },
    };
  }

  clear(): void {
    clearTimeout(this.timer);
    this.round++;
    if (this.proposal) this.show(undefined);
  }

  private textChanged({ document, contentChanges, reason }: vscode.TextDocumentChangeEvent): void {
    const editor = vscode.window.activeTextEditor;
    if (!contentChanges.length || (document !== editor?.document && document !== this.proposal?.document)) return;
    this.clear();
    if (reason !== undefined || document !== editor?.document || document.uri.scheme !== "file") return;
    this.timer = setTimeout(() => {
      // A change away from the cursor is a formatter's or an agent's.
      const { line } = editor.selection.active;
      const isTyped = contentChanges.some(({ range }) => range.start.line <= line && line <= range.end.line);
      if (isTyped && !wantsIndent(editor)) void this.propose(editor);
    }, PAUSE_MS);
  }

  private cursorMoved(editor: vscode.TextEditor): void {
    if (!this.proposal || this.jumping || editor !== vscode.window.activeTextEditor) return;
    if (this.isAtProposal(editor)) return this.show(this.proposal);
    const stays = editor.selection.isEmpty && editor.selection.active.line === this.proposal.from.line;
    if (stays && !wantsIndent(editor)) this.show(this.proposal);
    else this.clear();
  }

  private async propose(editor: vscode.TextEditor): Promise<void> {
    if (this.server.state.state !== "running") return;
    const { document } = editor;
    const [round, { line, character }] = [this.round, editor.selection.active];
    const params = { uri: document.uri.toString(), position: { line, character }, useModel: true };
    const answer = await ask(this.server, "pillion/edit/next", params).catch(() => undefined); // typing goes on
    const target = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === answer?.edit?.uri);
    if (!answer?.edit || !target || round !== this.round) return;
    if (!editor.selection.isEmpty || editor.selection.active.line !== line) return;
    const { start, end } = answer.edit.range;
    const range = new vscode.Range(start.line, start.character, end.line, end.character);
    this.show({ document: target, range, text: answer.edit.newText, from: { document, line } });
  }

  private async accept(): Promise<void> {
    const [proposal, editor] = [this.proposal, vscode.window.activeTextEditor];
    // The key's binding ends a moment after the proposal does, and a Tab in that moment must not be lost.
    if (!proposal || !editor) return vscode.commands.executeCommand("tab");
    const { range, text } = proposal;
    if (!this.isAtProposal(editor)) return this.jump(proposal);
    this.clear();
    // An insertion takes the cursor along. To place it afterwards would undo a move that the user has made meanwhile.
    const applied = await editor.edit((edit) => {
      edit.insert(range.start, text);
      edit.delete(range);
    });
    if (!applied) return;
    this.clear();
    await this.propose(editor);
  }

  private async jump(proposal: Proposal): Promise<void> {
    const { document, range } = proposal;
    this.jumping = true;
    try {
      const current = vscode.window.activeTextEditor;
      const editor = current?.document === document ? current : await vscode.window.showTextDocument(document);
      editor.selection = new vscode.Selection(range.start, range.start);
      editor.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    } finally {
      this.jumping = false;
    }
    if (this.proposal === proposal) this.show({ ...proposal, from: { document, line: range.start.line } });
  }

  private isAtProposal({ document, selection }: vscode.TextEditor): boolean {
    return document === this.proposal?.document && selection.isEmpty && this.proposal.range.contains(selection.active);
  }

  private show(proposal?: Proposal): void {
    this.proposal = proposal;
    void vscode.commands.executeCommand("setContext", "pillion.hasNextEdit", proposal !== undefined);
    for (const editor of vscode.window.visibleTextEditors) {
      const isActive = editor === vscode.window.activeTextEditor;
      editor.setDecorations(this.change, editor.document === proposal?.document ? [drawn(proposal)] : []);
      editor.setDecorations(this.hint, proposal && isActive ? [this.hintFor(editor, proposal)] : []);
    }
  }

  private hintFor(editor: vscode.TextEditor, { document, range }: Proposal): vscode.DecorationOptions {
    const { end } = editor.document.lineAt(editor.selection.active.line).range;
    const jump =
      document === editor.document
        ? say("Tab: next edit, line {0}", range.start.line + 1)
        : say("Tab: next edit, in {0}", basename(document.fileName));
    const contentText = this.isAtProposal(editor) ? say("Tab: apply") : jump;
    return { range: new vscode.Range(end, end), renderOptions: { after: { contentText } } };
  }
}

/** A decoration holds one line of text, so the hover has the whole of a longer edit. */
function drawn({ document, range, text }: Proposal): vscode.DecorationOptions {
  const line = text.replace(/\r?\n\s*/g, " ⏎ ").replace(/\s/g, "\u00a0");
  const contentText = line.length > LONGEST_SHOWN ? `${line.slice(0, LONGEST_SHOWN)}…` : line;
  const hoverMessage = text.includes("\n")
    ? new vscode.MarkdownString().appendCodeblock(text, document.languageId)
    : [];
  return { range, hoverMessage, renderOptions: { after: { contentText } } };
}

/** With only white space before the cursor, Tab is wanted for indenting. */
function wantsIndent({ document, selection: { active } }: vscode.TextEditor): boolean {
  return active.character <= document.lineAt(active.line).firstNonWhitespaceCharacterIndex;
}
