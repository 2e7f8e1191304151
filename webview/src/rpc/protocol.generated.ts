// Generated from docs/protocol.schema.json by `make generate`. Do not edit.

export type JsonValue = unknown;

export interface Protocol {
  requests: {
    /**
     * Make an empty thread and subscribe to it.
     */
    "pillion/thread/create": {
      params: CreateParams;
      result: ThreadRef;
    };
    /**
     * Get the latest turns, then every later event. Events that arrive before the response are already part of it.
     */
    "pillion/thread/subscribe": {
      params: SubscribeParams;
      result: ThreadPage;
    };
    /**
     * Stop a thread's events. A turn keeps running.
     */
    "pillion/thread/unsubscribe": {
      params: ThreadRef;
      result: Empty;
    };
    /**
     * Read the active branch, whole or a page of it.
     */
    "pillion/thread/read": {
      params: ReadParams;
      result: ThreadPage;
    };
    /**
     * List threads: the pinned, then the most recently active.
     */
    "pillion/thread/list": {
      params: ListParams;
      result: ThreadList;
    };
    /**
     * Search all threads, newest first. Any text is a query.
     */
    "pillion/thread/search": {
      params: SearchParams;
      result: Hits;
    };
    /**
     * Rename or pin a thread, or change what it runs with.
     */
    "pillion/thread/update": {
      params: UpdateParams;
      result: Empty;
    };
    /**
     * Start the thread afresh. Its turns stay, as another branch.
     */
    "pillion/thread/clear": {
      params: ThreadRef;
      result: Empty;
    };
    /**
     * Make a branch that has this turn the active one.
     */
    "pillion/thread/switch": {
      params: TurnInThread;
      result: Empty;
    };
    /**
     * Copy a branch into a new thread and subscribe to that.
     */
    "pillion/thread/fork": {
      params: ForkParams;
      result: ThreadRef;
    };
    /**
     * Take a turn out of the context, or put it back.
     */
    "pillion/turn/exclude": {
      params: ExcludeParams;
      result: Empty;
    };
    /**
     * Save the message, start a turn and subscribe. Any later failure, a bad key or config too, ends the turn.
     */
    "pillion/turn/start": {
      params: StartParams;
      result: TurnRef;
    };
    /**
     * Answer a message again, as a new branch.
     */
    "pillion/turn/regenerate": {
      params: RegenerateParams;
      result: TurnRef;
    };
    /**
     * Add a message that joins the running turn at its next step.
     */
    "pillion/turn/steer": {
      params: SteerParams;
      result: Empty;
    };
    /**
     * Stop the running turn, if there is one.
     */
    "pillion/turn/interrupt": {
      params: ThreadRef;
      result: Empty;
    };
    /**
     * Start a turn that only summarises the history.
     */
    "pillion/thread/compact": {
      params: CompactParams;
      result: TurnRef;
    };
    /**
     * Answer an item that is `awaitingApproval`.
     */
    "pillion/approval/respond": {
      params: ApprovalParams;
      result: Empty;
    };
    /**
     * The model and mode that a chat's next turn gets.
     */
    "pillion/turn/choices": {
      params: ChoicesParams;
      result: Choices;
    };
    /**
     * Read the latest branch through a turn, without making it active.
     */
    "pillion/turn/branch": {
      params: TurnInThread;
      result: ThreadPage;
    };
    /**
     * Fetch an image, or a version of a changed file.
     */
    "pillion/blob/read": {
      params: BlobRef;
      result: BlobContent;
    };
    /**
     * Take the chat, the files or both back to before a turn.
     */
    "pillion/thread/rewind": {
      params: RewindParams;
      result: RestoreReport;
    };
    /**
     * What a rewind would do, with diffs.
     */
    "pillion/thread/previewRewind": {
      params: PreviewRewindParams;
      result: RestoreReport;
    };
    /**
     * Undo a rewind or a revert.
     */
    "pillion/thread/undoRewind": {
      params: UndoRewindParams;
      result: RestoreReport;
    };
    /**
     * The rewinds and reverts that can be undone, newest first.
     */
    "pillion/thread/listRewinds": {
      params: ThreadRef;
      result: UndoableList;
    };
    /**
     * The changes not yet kept or reverted, where they are now.
     */
    "pillion/changes/list": {
      params: ChangesParams;
      result: ChangedFiles;
    };
    /**
     * A file's text without its pending changes.
     */
    "pillion/changes/base": {
      params: ChangeBaseParams;
      result: ChangeBase;
    };
    /**
     * Accept hunks, a file or everything.
     */
    "pillion/changes/keep": {
      params: KeepParams;
      result: Empty;
    };
    /**
     * Take back hunks, a file or everything.
     */
    "pillion/changes/revert": {
      params: RevertParams;
      result: RestoreReport;
    };
    /**
     * Have a model describe what is to be committed.
     */
    "pillion/commit/message": {
      params: CommitParams;
      result: CommitMessage;
    };
    /**
     * List assistants, the pinned first.
     */
    "pillion/assistant/list": {
      params: ListAssistantsParams;
      result: AssistantListing;
    };
    /**
     * Make an assistant.
     */
    "pillion/assistant/create": {
      params: CreateAssistantParams;
      result: Assistant;
    };
    /**
     * Change, pin or group an assistant.
     */
    "pillion/assistant/update": {
      params: UpdateAssistantParams;
      result: Assistant;
    };
    /**
     * Copy an assistant, without its threads.
     */
    "pillion/assistant/duplicate": {
      params: AssistantRef;
      result: Assistant;
    };
    /**
     * Move an assistant and its threads to the bin.
     */
    "pillion/assistant/delete": {
      params: AssistantRef;
      result: Empty;
    };
    /**
     * Take an assistant out of the bin.
     */
    "pillion/assistant/restore": {
      params: AssistantRef;
      result: Empty;
    };
    /**
     * Delete a binned assistant and its threads for good.
     */
    "pillion/assistant/purge": {
      params: AssistantRef;
      result: Empty;
    };
    /**
     * Make a group of assistants.
     */
    "pillion/group/create": {
      params: GroupName;
      result: Group;
    };
    /**
     * Rename a group.
     */
    "pillion/group/rename": {
      params: RenameGroupParams;
      result: Group;
    };
    /**
     * Delete a group. Its assistants stay.
     */
    "pillion/group/delete": {
      params: GroupRef;
      result: Empty;
    };
    /**
     * Make a template.
     */
    "pillion/template/create": {
      params: CreateTemplateParams;
      result: Template;
    };
    /**
     * Change a template.
     */
    "pillion/template/update": {
      params: UpdateTemplateParams;
      result: Template;
    };
    /**
     * Delete a template.
     */
    "pillion/template/delete": {
      params: TemplateRef;
      result: Empty;
    };
    /**
     * Stop a thread and move it to the bin.
     */
    "pillion/thread/delete": {
      params: ThreadRef;
      result: Empty;
    };
    /**
     * Take a thread out of the bin.
     */
    "pillion/thread/restore": {
      params: ThreadRef;
      result: Empty;
    };
    /**
     * Delete a binned thread for good, blobs included.
     */
    "pillion/thread/purge": {
      params: ThreadRef;
      result: Empty;
    };
    /**
     * List what is in the recycle bin.
     */
    "pillion/bin/list": {
      params: Empty;
      result: BinContents;
    };
    /**
     * Delete everything in the bin for good.
     */
    "pillion/bin/empty": {
      params: Empty;
      result: Empty;
    };
    /**
     * A thread as Markdown, HTML or JSON.
     */
    "pillion/thread/export": {
      params: ExportParams;
      result: Exported;
    };
    /**
     * Write everything but keys into one ZIP.
     */
    "pillion/backup/create": {
      params: PathRef;
      result: TransferReport;
    };
    /**
     * Check a backup, then add what is missing here.
     */
    "pillion/backup/restore": {
      params: RestoreBackupParams;
      result: TransferReport;
    };
    /**
     * List the scheduled backups.
     */
    "pillion/backup/status": {
      params: Empty;
      result: BackupStatus;
    };
    /**
     * Import an exported thread, or another tool's data.
     */
    "pillion/import": {
      params: PathRef;
      result: TransferReport;
    };
    /**
     * List other agents' chats; write nothing.
     */
    "pillion/import/preview": {
      params: HistoriesParams;
      result: ImportPreview;
    };
    /**
     * Import other agents' chats.
     */
    "pillion/import/histories": {
      params: ImportHistoriesParams;
      result: TransferReport;
    };
    /**
     * Run a built-in slash command, leaving no turn. `pillion/turn/start` runs them too, as a turn with a notice.
     */
    "pillion/command/run": {
      params: CommandParams;
      result: CommandOutcome;
    };
    /**
     * Suggest what may follow `/` or `@`.
     */
    "pillion/complete": {
      params: CompleteParams;
      result: Completion;
    };
    /**
     * List MCP servers, with their state, tools and stderr.
     */
    "pillion/mcp/list": {
      params: Empty;
      result: McpServers;
    };
    /**
     * Add a server to the config, or change one.
     */
    "pillion/mcp/save": {
      params: SaveServerParams;
      result: Empty;
    };
    /**
     * Remove a server from the config.
     */
    "pillion/mcp/remove": {
      params: NameRef;
      result: Empty;
    };
    /**
     * Switch a server or one tool on or off.
     */
    "pillion/mcp/enable": {
      params: EnableServerParams;
      result: Empty;
    };
    /**
     * Connect to a server afresh.
     */
    "pillion/mcp/restart": {
      params: NameRef;
      result: Empty;
    };
    /**
     * Forget a server's tokens, and the answers to its inputs.
     */
    "pillion/mcp/signOut": {
      params: NameRef;
      result: Empty;
    };
    /**
     * List skills, plugins, memory and what needs trust.
     */
    "pillion/library/list": {
      params: Empty;
      result: LibraryListing;
    };
    /**
     * Write a new SKILL.md to fill in.
     */
    "pillion/skill/create": {
      params: CreateSkillParams;
      result: SavedFile;
    };
    /**
     * Copy skills into the user's own.
     */
    "pillion/skill/install": {
      params: InstallParams;
      result: Installed;
    };
    /**
     * Delete a skill of the user's own.
     */
    "pillion/skill/remove": {
      params: NameRef;
      result: Empty;
    };
    /**
     * Copy a plugin in. Nothing of it is run.
     */
    "pillion/plugin/install": {
      params: InstallParams;
      result: Installed;
    };
    /**
     * Switch a plugin on or off.
     */
    "pillion/plugin/enable": {
      params: EnableParams;
      result: Empty;
    };
    /**
     * Delete a plugin.
     */
    "pillion/plugin/remove": {
      params: NameRef;
      result: Empty;
    };
    /**
     * Add a note to the memory.
     */
    "pillion/memory/add": {
      params: NoteParams;
      result: SavedFile;
    };
    /**
     * Approve or refuse a definition, or have it asked again.
     */
    "pillion/trust/decide": {
      params: TrustParams;
      result: Empty;
    };
    /**
     * A thread's sub-agents. Each is a thread, to open, steer or stop.
     */
    "pillion/agent/list": {
      params: ThreadRef;
      result: AgentTree;
    };
    /**
     * What a sub-agent has changed that is not merged, as a unified diff.
     */
    "pillion/agent/diff": {
      params: ThreadRef;
      result: Said;
    };
    /**
     * Apply its changes to its parent's files, as a turn of the parent.
     */
    "pillion/agent/merge": {
      params: ThreadRef;
      result: Said;
    };
    /**
     * Stop it and remove its worktree. Unmerged work stays on its branch.
     */
    "pillion/agent/close": {
      params: ThreadRef;
      result: Said;
    };
    /**
     * List the scheduled prompts.
     */
    "pillion/schedule/list": {
      params: Empty;
      result: ScheduleList;
    };
    /**
     * Add or change one.
     */
    "pillion/schedule/save": {
      params: SaveScheduleParams;
      result: Schedule;
    };
    /**
     * Remove one. Its chats stay.
     */
    "pillion/schedule/remove": {
      params: ScheduleRef;
      result: Empty;
    };
    /**
     * Start a run now.
     */
    "pillion/schedule/run": {
      params: ScheduleRef;
      result: Empty;
    };
    /**
     * A turn step by step.
     */
    "pillion/turn/timeline": {
      params: TurnInThread;
      result: Timeline;
    };
    /**
     * One of its requests.
     */
    "pillion/turn/request": {
      params: RequestParams;
      result: ModelRequestView;
    };
    /**
     * List configured and discovered models.
     */
    "pillion/model/list": {
      params: ListModelsParams;
      result: ModelListing;
    };
    /**
     * Save `default_model`.
     */
    "pillion/model/setDefault": {
      params: ModelRef;
      result: Empty;
    };
    /**
     * List the services that Pillion knows.
     */
    "pillion/provider/presets": {
      params: Empty;
      result: Presets;
    };
    /**
     * Check a provider, save it and its key, and make one of its models the default. A failed check saves nothing.
     */
    "pillion/provider/add": {
      params: AddProviderParams;
      result: ModelRef;
    };
    /**
     * Begin a browser sign-in. Open the page, then call `pillion/provider/add` with `signIn`, which waits for it.
     */
    "pillion/provider/signIn": {
      params: SignInParams;
      result: SignInPage;
    };
    /**
     * Store a provider's key. No method returns a key.
     */
    "pillion/provider/setKey": {
      params: SetKeyParams;
      result: Empty;
    };
    /**
     * Make a tool round with a provider, or `provider/model`, and say which step fails.
     */
    "pillion/provider/test": {
      params: ProviderRef;
      result: ConnectionReport;
    };
    /**
     * Remove a provider from the config, and forget its key.
     */
    "pillion/provider/remove": {
      params: ProviderRef;
      result: Empty;
    };
    /**
     * Where the config is, and whether it can be read.
     */
    "pillion/config/status": {
      params: Empty;
      result: ConfigStatus;
    };
    /**
     * The settings that a front can change.
     */
    "pillion/settings/read": {
      params: Empty;
      result: SettingValues;
    };
    /**
     * Change one, keeping the config's comments.
     */
    "pillion/settings/set": {
      params: SetSettingParams;
      result: Empty;
    };
    /**
     * The edit that the latest changes call for next.
     */
    "pillion/edit/next": {
      params: NextEditParams;
      result: NextEdit;
    };
    /**
     * Propose nothing more from the changes made so far.
     */
    "pillion/edit/dismiss": {
      params: Empty;
      result: Empty;
    };
    /**
     * Whether completion works. Ask again when the topic `completion` or `config` has changed.
     */
    "pillion/completion/status": {
      params: CompletionStatusParams;
      result: CompletionStatus;
    };
    /**
     * Pause completion and next edits in this window.
     */
    "pillion/completion/snooze": {
      params: SnoozeParams;
      result: Empty;
    };
    /**
     * Switch completion and next edits for a language, in the config.
     */
    "pillion/completion/language": {
      params: LanguageParams;
      result: Empty;
    };
    /**
     * Find code by a question. It waits for the index.
     */
    "pillion/code/search": {
      params: CodeParams;
      result: CodeHits;
    };
    /**
     * Try an embedding model, and make it the one that searches use.
     */
    "pillion/embedding/choose": {
      params: EmbeddingChoice;
      result: Empty;
    };
    /**
     * Put a task, or a goal to plan, in the backlog.
     */
    "pillion/task/create": {
      params: CreateTaskParams;
      result: TaskRef;
    };
    /**
     * The board of this window's first folder, by rank.
     */
    "pillion/task/list": {
      params: Empty;
      result: TaskList;
    };
    /**
     * What a task has made so far.
     */
    "pillion/task/read": {
      params: TaskRef;
      result: TaskWork;
    };
    /**
     * Change a task. A circle of dependencies is refused.
     */
    "pillion/task/update": {
      params: UpdateTaskParams;
      result: Empty;
    };
    /**
     * Run a task once it may, or have it go on, with its comments. For a planned goal, start all of its tasks.
     */
    "pillion/task/start": {
      params: TaskRef;
      result: Empty;
    };
    /**
     * Stop a task that runs or waits, in whichever window.
     */
    "pillion/task/stop": {
      params: TaskRef;
      result: Empty;
    };
    /**
     * Keep a comment for the task's next start.
     */
    "pillion/task/comment": {
      params: CommentParams;
      result: Empty;
    };
    /**
     * Remove a comment that has not been sent.
     */
    "pillion/task/uncomment": {
      params: CommentRef;
      result: Empty;
    };
    /**
     * Apply the work of a task in review to the folder.
     */
    "pillion/task/merge": {
      params: MergeTaskParams;
      result: Empty;
    };
    /**
     * End a task, and keep its work on a branch.
     */
    "pillion/task/keep": {
      params: TaskRef;
      result: Empty;
    };
    /**
     * End a task without its work. This can be undone.
     */
    "pillion/task/discard": {
      params: TaskRef;
      result: Empty;
    };
    /**
     * Bring back a task that was discarded or kept.
     */
    "pillion/task/restore": {
      params: TaskRef;
      result: Empty;
    };
    /**
     * Take the done cards off the board. Chats and branches stay.
     */
    "pillion/task/clear": {
      params: Empty;
      result: Empty;
    };
    /**
     * Give a task to these models too, in new cards.
     */
    "pillion/task/compare": {
      params: CompareParams;
      result: TaskIds;
    };
    /**
     * The teams, with the shipped one.
     */
    "pillion/team/list": {
      params: Empty;
      result: TeamList;
    };
    /**
     * Add the shipped team to the assistants, so it can be edited.
     */
    "pillion/team/add": {
      params: Empty;
      result: Empty;
    };
    /**
     * The workflows of this window's first folder.
     */
    "pillion/workflow/list": {
      params: Empty;
      result: WorkflowList;
    };
    /**
     * Start a workflow, as a task.
     */
    "pillion/workflow/run": {
      params: RunWorkflowParams;
      result: TaskRef;
    };
  };
  editorRequests: {
    /**
     * Save an open document if it is still at `version`, without formatting it where the editor allows.
     */
    "pillion/editor/save": {
      params: SaveParams;
      result: SaveResult;
    };
    /**
     * What the editor finds wrong with a file.
     */
    "pillion/editor/diagnostics": {
      params: DiagnosticsParams;
      result: DiagnosticsResult;
    };
    /**
     * Where a symbol is defined.
     */
    "pillion/editor/definitions": {
      params: SymbolParams;
      result: LocationsResult;
    };
    /**
     * Where a symbol is used.
     */
    "pillion/editor/references": {
      params: SymbolParams;
      result: LocationsResult;
    };
    /**
     * For an editor with a chat view of its own, in place of chat buffers.
     */
    "pillion/editor/chat": {
      params: ChatParams;
      result: Empty;
    };
  };
  notifications: {
    /**
     * Something happened in a subscribed thread.
     */
    "pillion/event": {
      params:
        | ThreadUpdated
        | HeadMoved
        | TurnStarted
        | TurnExcluded
        | TurnUpdated
        | TurnCompleted
        | ItemEvent
        | ItemDelta
        | ChangesKept
        | RestoreStarted
        | RestoreCompleted;
    };
    /**
     * A list is out of date, by the doing of this window or another.
     */
    "pillion/changed": {
      params: Changed;
    };
    /**
     * Saving has stopped, or resumed.
     */
    "pillion/storage": {
      params: StorageStatus;
    };
  };
}
/**
 * `assistantId` may also be an assistant's name.
 */
export interface CreateParams {
  assistantId?: string;
}
export interface ThreadRef {
  threadId: string;
}
export interface SubscribeParams {
  threadId: string;
  limit?: number;
}
/**
 * Turns of the active branch, oldest first. `warnings` tell of damaged records or a newer format.
 */
export interface ThreadPage {
  thread: ThreadSummary;
  turns: Turn[];
  hasEarlier: boolean;
  warnings: string[];
  warningParts?: ErrorInfo[];
}
/**
 * Until it is `named`, its title is its opening words. `usage` covers every branch, since all were paid for.
 */
export interface ThreadSummary {
  id: string;
  title: string;
  named: boolean;
  workspace?: string;
  assistantId: string;
  parentId?: string;
  overrides?: Overrides;
  pinned: boolean;
  binned: boolean;
  createdAt: number;
  updatedAt: number;
  usage: Usage;
}
/**
 * What a thread uses in place of its assistant's choices.
 */
export interface Overrides {
  model?: string;
  mode?: "read-only" | "ask" | "auto" | "unrestricted";
  parameters?: ParameterValues;
}
/**
 * Each is sent only when set. `responseFormat` is "json" or a JSON Schema.
 */
export interface ParameterValues {
  temperature?: number;
  topP?: number;
  topK?: number;
  maxTokens?: number;
  presencePenalty?: number;
  frequencyPenalty?: number;
  stop?: string[];
  seed?: number;
  responseFormat?:
    | "json"
    | {
        [k: string]: unknown;
      };
  reasoningEffort?: string;
}
/**
 * `inputTokens` includes those read from and written to a cache, and `outputTokens` includes reasoning.
 *
 * `cost` is in US dollars, and absent when any part of it is unknown.
 */
export interface Usage {
  inputTokens: number;
  outputTokens: number;
  cachedTokens?: number;
  cacheWriteTokens?: number;
  reasoningTokens?: number;
  cost?: number;
}
/**
 * Where there are several turns at this place, `siblings` has all their ids, oldest first.
 */
export interface Turn {
  id: string;
  parentId?: string;
  status: "running" | ("completed" | "interrupted" | "failed");
  items: (UserItem | AssistantItem | ReasoningItem | ToolItem | NoticeItem | CompactionItem)[];
  startedAt: number;
  model?: string;
  mode?: "read-only" | "ask" | "auto" | "unrestricted";
  usage: Usage1;
  context?: ContextUse;
  error?: ErrorInfo;
  siblings?: string[];
  excluded?: boolean;
}
/**
 * A message added while the turn ran has the `step` whose request first carries it.
 *
 * A model is sent `prefix`, `text`, then `attachments`. With a `source`, such as `hook`, the user did not write it,
 * but for `builtIn`: a slash command, which no model is sent.
 */
export interface UserItem {
  id: string;
  seq: number;
  status: "running" | "awaitingApproval" | "completed" | "failed" | "denied" | "interrupted" | "discarded";
  type: "user";
  text: string;
  step?: number;
  images?: Image[];
  prefix?: string;
  attachments?: Attachment[];
  source?: string;
}
/**
 * `blob` is the SHA-256 of the bytes. `description` stands in for them with a model that cannot see.
 */
export interface Image {
  blob: string;
  mediaType: string;
  name: string;
  description?: string;
}
/**
 * Text that goes to the model with a message. `kind` says what it came from, such as `file` or `selection`.
 */
export interface Attachment {
  kind: string;
  name: string;
  text: string;
}
export interface AssistantItem {
  id: string;
  seq: number;
  status: "running" | "awaitingApproval" | "completed" | "failed" | "denied" | "interrupted" | "discarded";
  step: number;
  model?: string;
  replay?: {
    [k: string]: unknown;
  };
  type: "assistant";
  text: string;
}
export interface ReasoningItem {
  id: string;
  seq: number;
  status: "running" | "awaitingApproval" | "completed" | "failed" | "denied" | "interrupted" | "discarded";
  step: number;
  model?: string;
  replay?: {
    [k: string]: unknown;
  };
  type: "reasoning";
  text: string;
}
/**
 * A call and its result. `callId` is the provider's id for it, which need not be unique.
 *
 * `startedAt` is saved before the call may have any effect, so a call without it never ran.
 * `title` names the target in a few words and `diff` is a unified diff of a proposed edit; both are for people only.
 * `uncovered` says what a command may have changed beyond `changes`. With a `source`, no model made the call: it
 * fetched something for the user's message, and a model is sent its output as part of that.
 * `newFolders` are the folders that the call made, and `removedFolders` the empty ones that it removed.
 * `fileVersion` is the blob of the file that a finding is about.
 * `wrapped` says that the model made the call through `call_tool`, and is sent it back in that form.
 */
export interface ToolItem {
  id: string;
  seq: number;
  status: "running" | "awaitingApproval" | "completed" | "failed" | "denied" | "interrupted" | "discarded";
  step: number;
  model?: string;
  replay?: {
    [k: string]: unknown;
  };
  type: "tool";
  name: string;
  arguments: {
    [k: string]: unknown;
  };
  output: string;
  callId?: string;
  title?: string;
  diff?: string;
  approval?: Approval;
  startedAt?: number;
  endedAt?: number;
  images?: Image[];
  changes?: FileChange[];
  newFolders?: string[];
  removedFolders?: string[];
  uncovered?: string[];
  fileVersion?: string;
  wrapped?: boolean;
  source?: string;
}
/**
 * Why an item waits for the user, and what they said.
 *
 * `rules` are what `allowForThread` and `allowAlways` would save; with none, only `allow` and `deny` are offered.
 * With `threadRules`, `allowForThread` saves those wider rules instead.
 * With a `question`, the answer is the `message` of an `allow`: one of `choices`, or any text. With a `form`, it is
 * `values`, which are never stored. `shown` is the exact text to be approved, and `link` a page to open first.
 */
export interface Approval {
  reason?: string;
  rules?: string[];
  threadRules?: string[];
  question?: string;
  choices?: string[];
  form?: FormField[];
  shown?: string;
  link?: string;
  decision?: "allow" | "allowForThread" | "allowAlways" | "deny";
  message?: string;
}
/**
 * Its answer is text, a number, a boolean or, for `choices`, a list. Text is accepted for all of them.
 */
export interface FormField {
  name: string;
  label: string;
  type: "text" | "password" | "number" | "boolean" | "choice" | "choices";
  description?: string;
  options?: Option[];
  required: boolean;
  default?: JsonValue;
}
export interface Option {
  value: string;
  label: string;
}
/**
 * A file before and after a tool touched it, as blobs. A side is absent where there was no file.
 *
 * `afterMode` is there only if the mode changed. A side that is a symbolic link has its target in place of a blob.
 * `movedIn` says that a command may have moved the file here from a place that is not covered.
 */
export interface FileChange {
  path: string;
  before?: string;
  after?: string;
  mode?: number;
  afterMode?: number;
  beforeLink?: string;
  afterLink?: string;
  movedIn?: boolean;
}
/**
 * Something that Pillion tells or asks the user. Models never see it.
 *
 * The answer to a built-in slash `command` is Markdown, and may name a thread that the front `opens`.
 * `parts` are the sentences of `text`, for a front that has words of its own.
 */
export interface NoticeItem {
  id: string;
  seq: number;
  status: "running" | "awaitingApproval" | "completed" | "failed" | "denied" | "interrupted" | "discarded";
  type: "notice";
  text: string;
  level: "info" | "warning";
  approval?: Approval;
  command?: string;
  opens?: string;
  parts?: ErrorInfo[];
}
/**
 * `message` is English, for a terminal. A front with words of its own goes by `code`, and fills in `values`.
 *
 * An error without a code, or with one that the front does not know, is shown by its `kind` and `message`.
 * `remedy` is `setKey`, `chooseModel`, `addProvider`, `checkProvider`, `compact`, `openConfig`, `openBin`
 * or `showLogs`. A message that is made of several sentences has them as `parts`, each to be worded in its place.
 */
export interface ErrorInfo {
  kind:
    | "auth"
    | "quota"
    | "rateLimit"
    | "overloaded"
    | "contextOverflow"
    | "badRequest"
    | "network"
    | "timeout"
    | "noModel"
    | "config"
    | "invalid"
    | "notFound"
    | "busy"
    | "storage"
    | "limit"
    | "internal";
  message: string;
  code?: string;
  values?: {
    [k: string]: string;
  };
  remedy?: string;
  parts?: ErrorInfo[];
}
/**
 * Shortens what a model is sent of the items up to and including the item `through`.
 *
 * With `method` `prune` they lose their tool output; with `summary`, `text` takes their place.
 */
export interface CompactionItem {
  id: string;
  seq: number;
  status: "running" | "awaitingApproval" | "completed" | "failed" | "denied" | "interrupted" | "discarded";
  type: "compaction";
  text: string;
  method: "prune" | "summary";
  through: string;
}
/**
 * `inputTokens` includes those read from and written to a cache, and `outputTokens` includes reasoning.
 *
 * `cost` is in US dollars, and absent when any part of it is unknown.
 */
export interface Usage1 {
  inputTokens: number;
  outputTokens: number;
  cachedTokens?: number;
  cacheWriteTokens?: number;
  reasoningTokens?: number;
  cost?: number;
}
/**
 * How full the model's window is, in tokens. The parts are estimates, scaled so that they add up to `used`.
 */
export interface ContextUse {
  used: number;
  window?: number;
  instructions: number;
  tools: number;
  messages: number;
  toolOutput: number;
}
export interface Empty {}
/**
 * With `before`, a turn's id, only earlier turns. With `limit`, only that many of the latest.
 */
export interface ReadParams {
  threadId: string;
  before?: string;
  limit?: number;
}
export interface ListParams {
  assistantId?: string;
  workspace?: string;
  pinned?: boolean;
  binned?: boolean;
  withChildren?: boolean;
  since?: number;
  until?: number;
  limit?: number;
  offset?: number;
}
export interface ThreadList {
  threads: ThreadSummary[];
}
/**
 * With `meaning`, chats that lack the words but are about the same are found too, and the best come first.
 */
export interface SearchParams {
  assistantId?: string;
  workspace?: string;
  pinned?: boolean;
  binned?: boolean;
  withChildren?: boolean;
  since?: number;
  until?: number;
  threadId?: string;
  types?: ("title" | "user" | "assistant" | "reasoning" | "tool")[];
  query: string;
  meaning?: boolean;
  limit?: number;
}
/**
 * `notes` say what could not be searched by meaning.
 */
export interface Hits {
  hits: Hit[];
  notes?: string[];
  noteParts?: ErrorInfo[];
}
/**
 * A hit in a title has no turn or item. The turn may be on any branch: `pillion/thread/switch` goes to it.
 */
export interface Hit {
  threadId: string;
  title: string;
  snippet: string;
  type: "title" | "user" | "assistant" | "reasoning" | "tool";
  at: number;
  turnId?: string;
  itemId?: string;
}
/**
 * Only the fields that are present change. `overrides` replaces all earlier ones, so `{}` removes them.
 */
export interface UpdateParams {
  threadId: string;
  title?: string;
  pinned?: boolean;
  assistantId?: string;
  overrides?: Overrides;
}
export interface TurnInThread {
  threadId: string;
  turnId: string;
}
/**
 * Up to and including `turnId`, or else the whole active branch.
 */
export interface ForkParams {
  threadId: string;
  turnId?: string;
}
export interface ExcludeParams {
  threadId: string;
  turnId: string;
  excluded?: boolean;
}
/**
 * With `replaces`, a turn's id, the message is an edit of that turn's, and starts a branch beside it.
 */
export interface StartParams {
  threadId: string;
  text: string;
  images?: ImageUpload[];
  attachments?: Upload[];
  editor?: EditorState;
  mode?: "read-only" | "ask" | "auto" | "unrestricted";
  model?: string;
  replaces?: string;
}
/**
 * A PNG, JPEG, GIF or WebP file, with `data` in base64.
 */
export interface ImageUpload {
  name: string;
  data: string;
}
/**
 * Either `text`, or in `data` the base64 of a text, PDF, DOCX or PPTX file. `kind` says what it came from.
 */
export interface Upload {
  name: string;
  kind?: "file" | "selection" | "problems";
  text?: string;
  data?: string;
}
/**
 * The editor in front when a message is sent. `file` is an absolute path, and `line` is the cursor's, from 1.
 *
 * With `attach`, the model is sent the selection, or else told the file and line, unless the file is secret or denied.
 */
export interface EditorState {
  file?: string;
  language?: string;
  selection?: string;
  line?: number;
  endLine?: number;
  attach?: boolean;
}
export interface TurnRef {
  turnId: string;
}
/**
 * Without `turnId`, the latest turn.
 */
export interface RegenerateParams {
  threadId: string;
  turnId?: string;
  mode?: "read-only" | "ask" | "auto" | "unrestricted";
  model?: string;
}
/**
 * A message. Its mentions are fetched and a custom command is expanded, whether it starts a turn or joins one.
 */
export interface SteerParams {
  threadId: string;
  text: string;
  images?: ImageUpload[];
  attachments?: Upload[];
  editor?: EditorState;
}
export interface CompactParams {
  threadId: string;
  model?: string;
}
/**
 * `message` is the reason for a denial, which the model is told, or the answer to a question.
 *
 * `values` answer a form, by the names of its fields.
 */
export interface ApprovalParams {
  threadId: string;
  itemId: string;
  decision: "allow" | "allowForThread" | "allowAlways" | "deny";
  message?: string;
  values?: {
    [k: string]: unknown;
  };
}
/**
 * A thread or, for a chat that has yet to begin, the assistant and the overrides that it will have.
 */
export interface ChoicesParams {
  threadId?: string;
  assistantId?: string;
  overrides?: Overrides;
}
/**
 * Without a `model`, `problem` says why there is none.
 */
export interface Choices {
  model?: string;
  failover: string[];
  mode: "read-only" | "ask" | "auto" | "unrestricted";
  problem?: ErrorInfo;
}
export interface BlobRef {
  blob: string;
}
/**
 * `data` is in base64.
 */
export interface BlobContent {
  data: string;
}
/**
 * With `paths`, such as those that a preview showed, no other file is touched.
 */
export interface RewindParams {
  threadId: string;
  turnId: string;
  restore: "chat" | "files" | "both";
  force?: boolean;
  paths?: string[];
}
/**
 * `turns` leave the chat. `uncovered` says what is not taken back. `restoreId` is absent if nothing was done.
 */
export interface RestoreReport {
  restoreId?: string;
  turns: number;
  files: RestoredFile[];
  uncovered: string[];
  uncoveredParts?: ErrorInfo[];
}
/**
 * What a restore does, or would do, to a file. With `conflict` or `skipped` it is left alone, for `reason`.
 *
 * `merged` says that later edits by the user are kept in it. A preview has `diff`, unless it is very large.
 * So does a conflict of a revert, where it is what `force` would do.
 * `cause` is `reason` with its code and values, where it has a code.
 */
export interface RestoredFile {
  path: string;
  label: string;
  outcome: "modified" | "created" | "deleted" | "conflict" | "skipped";
  merged: boolean;
  reason?: string;
  cause?: ErrorInfo;
  diff?: string;
}
/**
 * `force` also takes back the files that would be conflicts. Undoing the rewind brings back what that drops.
 */
export interface PreviewRewindParams {
  threadId: string;
  turnId: string;
  restore: "chat" | "files" | "both";
  force?: boolean;
}
/**
 * Without `restoreId`, the latest rewind or revert that has not been undone.
 */
export interface UndoRewindParams {
  threadId: string;
  restoreId?: string;
}
export interface UndoableList {
  restores: Undoable[];
}
/**
 * A rewind or revert that can be undone. One that is not `finished` was cut off, and can also be repeated.
 */
export interface Undoable {
  restoreId: string;
  at: number;
  action: "rewind" | "revert" | "undo";
  restore: "chat" | "files" | "both";
  turnId?: string;
  paths: string[];
  finished: boolean;
}
/**
 * `path` is absolute. Without it, every file that the thread changed.
 */
export interface ChangesParams {
  threadId: string;
  path?: string;
}
export interface ChangedFiles {
  files: ChangedFile[];
}
/**
 * A `whole` file has one hunk. A change of mode has none. With a `problem` it can be kept, but not reverted.
 *
 * `cause` is `problem` with its code and values.
 */
export interface ChangedFile {
  path: string;
  label: string;
  status: "modified" | "created" | "deleted";
  hunks: PendingHunk[];
  whole: boolean;
  problem?: string;
  cause?: ErrorInfo;
}
/**
 * `baseText` is what reverting it puts back.
 */
export interface PendingHunk {
  id: string;
  start: number;
  end: number;
  baseStart: number;
  baseEnd: number;
  edited: boolean;
  baseText: string;
}
export interface ChangeBaseParams {
  threadId: string;
  path: string;
}
/**
 * `text` is absent for a file that the agent created.
 */
export interface ChangeBase {
  text?: string;
}
/**
 * `hunks` are ids of hunks in `path`. Without them, all of its changes.
 */
export interface KeepParams {
  threadId: string;
  path?: string;
  hunks?: string[];
}
/**
 * `force` also takes back what would be a conflict, such as hunks that the user has edited. That can be undone.
 */
export interface RevertParams {
  threadId: string;
  path?: string;
  hunks?: string[];
  force?: boolean;
}
/**
 * An absolute path in the repository.
 */
export interface CommitParams {
  folder: string;
}
export interface CommitMessage {
  text: string;
}
/**
 * With `query`, only assistants whose name, note or group has all its words.
 */
export interface ListAssistantsParams {
  query?: string;
}
/**
 * `warnings` tell of damaged records or a newer format.
 */
export interface AssistantListing {
  assistants: Assistant[];
  groups: Group[];
  templates: Template[];
  warnings: string[];
  warningParts?: ErrorInfo[];
  tools: string[];
}
/**
 * With a `file`, that agent file defines it, and it is changed only there.
 */
export interface Assistant {
  model?: string;
  mode?: "read-only" | "ask" | "auto" | "unrestricted";
  parameters?: ParameterValues;
  name: string;
  note?: string;
  icon?: string;
  systemPrompt?: string;
  greeting?: string;
  messagePrefix?: string;
  failover?: string[];
  contextMessages?: number;
  tools?: string[];
  mcpServers?: string[];
  groupId?: string;
  teamRole?: "planner" | "implementer" | "reviewer";
  pinned?: boolean;
  id: string;
  binned?: boolean;
  file?: string;
}
export interface Group {
  id: string;
  name: string;
}
export interface Template {
  model?: string;
  mode?: "read-only" | "ask" | "auto" | "unrestricted";
  parameters?: ParameterValues;
  name: string;
  note?: string;
  icon?: string;
  systemPrompt?: string;
  greeting?: string;
  messagePrefix?: string;
  failover?: string[];
  contextMessages?: number;
  tools?: string[];
  mcpServers?: string[];
  id: string;
}
/**
 * `fields` are laid over those of the template, if there is one.
 */
export interface CreateAssistantParams {
  fields?: AssistantFields;
  templateId?: string;
}
/**
 * A group in which an assistant has a `teamRole` is a team, which a task can be given to.
 */
export interface AssistantFields {
  model?: string;
  mode?: "read-only" | "ask" | "auto" | "unrestricted";
  parameters?: ParameterValues;
  name?: string;
  note?: string;
  icon?: string;
  systemPrompt?: string;
  greeting?: string;
  messagePrefix?: string;
  failover?: string[];
  contextMessages?: number;
  tools?: string[];
  mcpServers?: string[];
  groupId?: string;
  teamRole?: "planner" | "implementer" | "reviewer";
  pinned?: boolean;
}
/**
 * Only `fields` that are present change. `unset` names those that go back to being absent.
 *
 * `parameters` changes only the parameters that it names, and null unsets one. `fields.parameters` replaces them all.
 */
export interface UpdateAssistantParams {
  assistantId: string;
  fields?: AssistantFields1;
  unset?: string[];
  parameters?: ParameterValues;
}
/**
 * A group in which an assistant has a `teamRole` is a team, which a task can be given to.
 */
export interface AssistantFields1 {
  model?: string;
  mode?: "read-only" | "ask" | "auto" | "unrestricted";
  parameters?: ParameterValues;
  name?: string;
  note?: string;
  icon?: string;
  systemPrompt?: string;
  greeting?: string;
  messagePrefix?: string;
  failover?: string[];
  contextMessages?: number;
  tools?: string[];
  mcpServers?: string[];
  groupId?: string;
  teamRole?: "planner" | "implementer" | "reviewer";
  pinned?: boolean;
}
export interface AssistantRef {
  assistantId: string;
}
export interface GroupName {
  name: string;
}
export interface RenameGroupParams {
  name: string;
  groupId: string;
}
export interface GroupRef {
  groupId: string;
}
/**
 * `fields` are laid over those of the assistant, if there is one.
 */
export interface CreateTemplateParams {
  fields?: Persona;
  assistantId?: string;
}
/**
 * How an assistant behaves. What is absent comes from the settings.
 *
 * `systemPrompt` and `messagePrefix` may hold variables such as `{{selection}}`. `icon` is an emoji or the name of a
 * codicon. `contextMessages` is how many earlier messages a model is sent. `tools` are names of built-in tools,
 * which may hold `*`, and `mcpServers` are names of servers or of their groups; when absent, all are offered.
 */
export interface Persona {
  model?: string;
  mode?: "read-only" | "ask" | "auto" | "unrestricted";
  parameters?: ParameterValues;
  name?: string;
  note?: string;
  icon?: string;
  systemPrompt?: string;
  greeting?: string;
  messagePrefix?: string;
  failover?: string[];
  contextMessages?: number;
  tools?: string[];
  mcpServers?: string[];
}
export interface UpdateTemplateParams {
  templateId: string;
  fields?: Persona1;
  unset?: string[];
  parameters?: ParameterValues;
}
/**
 * How an assistant behaves. What is absent comes from the settings.
 *
 * `systemPrompt` and `messagePrefix` may hold variables such as `{{selection}}`. `icon` is an emoji or the name of a
 * codicon. `contextMessages` is how many earlier messages a model is sent. `tools` are names of built-in tools,
 * which may hold `*`, and `mcpServers` are names of servers or of their groups; when absent, all are offered.
 */
export interface Persona1 {
  model?: string;
  mode?: "read-only" | "ask" | "auto" | "unrestricted";
  parameters?: ParameterValues;
  name?: string;
  note?: string;
  icon?: string;
  systemPrompt?: string;
  greeting?: string;
  messagePrefix?: string;
  failover?: string[];
  contextMessages?: number;
  tools?: string[];
  mcpServers?: string[];
}
export interface TemplateRef {
  templateId: string;
}
/**
 * The threads of a deleted assistant are not listed; they come back, or go, with it.
 */
export interface BinContents {
  assistants: Assistant[];
  threads: ThreadSummary[];
}
/**
 * Markdown and HTML have the active branch. JSON has every branch, and can be imported.
 */
export interface ExportParams {
  threadId: string;
  format?: "markdown" | "html" | "json";
}
export interface Exported {
  text: string;
}
/**
 * An absolute path on the server's machine.
 */
export interface PathRef {
  path: string;
}
/**
 * `added` counts things by kind. `present` counts those that were here already. `notes` say what was skipped.
 */
export interface TransferReport {
  added: {
    [k: string]: number;
  };
  present: number;
  notes: string[];
  noteParts?: ErrorInfo[];
  threadId?: string;
  waiting?: Waiting[];
}
/**
 * Something in a backup that widens permissions or starts a program. It is restored once its id is approved.
 */
export interface Waiting {
  id: string;
  text: string;
}
/**
 * `approve` has ids from the `waiting` of an earlier report, which the user has agreed to.
 */
export interface RestoreBackupParams {
  path: string;
  approve?: string[];
}
/**
 * `files` are the scheduled backups in `folder`, oldest first.
 */
export interface BackupStatus {
  folder: string;
  files: string[];
}
/**
 * Other agents' histories at an absolute `path`, or without one in their usual folders.
 */
export interface HistoriesParams {
  path?: string;
}
/**
 * The chats are newest first. `places` are the folders and files that were read.
 */
export interface ImportPreview {
  chats: FoundChat[];
  places: string[];
  notes: string[];
}
/**
 * A chat of another agent. It is `new`, is `longer` there than it is here, or is `present` in full.
 */
export interface FoundChat {
  threadId: string;
  tool: string;
  title: string;
  workspace?: string;
  updatedAt: number;
  state: "new" | "longer" | "present";
}
/**
 * With `threadIds`, which a preview gives, only those chats.
 */
export interface ImportHistoriesParams {
  path?: string;
  threadIds?: string[];
}
/**
 * In a chat not yet begun, leave out `threadId` and give the `assistantId` that it would have.
 */
export interface CommandParams {
  text: string;
  threadId?: string;
  assistantId?: string;
}
/**
 * Text that is not `handled` is for `pillion/turn/start`. `text` is Markdown. With `opens`, go to that thread.
 */
export interface CommandOutcome {
  handled: boolean;
  text: string;
  opens?: string;
  parts?: ErrorInfo[];
}
/**
 * The message up to the cursor.
 */
export interface CompleteParams {
  text: string;
}
/**
 * `typed` is the end of the text that the suggestions replace.
 */
export interface Completion {
  typed: string;
  suggestions: Suggestion[];
}
/**
 * `insert` takes the place of what was typed.
 */
export interface Suggestion {
  label: string;
  insert: string;
  kind: "command" | "skill" | "prompt" | "file" | "folder" | "context" | "resource";
  detail?: string;
}
export interface McpServers {
  servers: McpServerStatus[];
}
/**
 * An `idle` server starts when it is needed. In `signIn`, the user must open `signInUrl`.
 *
 * Only a server of the user's own config has `config`, in which the values of `env` and `headers` are blank.
 * `errorParts` are the sentences of `error`, for a front that has words of its own.
 */
export interface McpServerStatus {
  name: string;
  source: string;
  state: "disabled" | "unapproved" | "idle" | "connecting" | "signIn" | "ready" | "failed";
  group?: string;
  error?: string;
  errorParts?: ErrorInfo[];
  signInUrl?: string;
  stderr: string;
  tools: McpToolInfo[];
  config?: McpServerConfig;
}
/**
 * `alias` is what models and permission rules call it.
 */
export interface McpToolInfo {
  name: string;
  alias: string;
  description: string;
  enabled: boolean;
}
/**
 * A server as a front edits it. A blank value in `env` or `headers` keeps the one that is saved.
 */
export interface McpServerConfig {
  command?: string;
  args?: string[];
  env?: {
    [k: string]: string;
  };
  cwd?: string;
  url?: string;
  transport?: "stdio" | "http" | "sse";
  headers?: {
    [k: string]: string;
  };
  timeout?: number;
  group?: string;
}
export interface SaveServerParams {
  name: string;
  config: McpServerConfig;
}
export interface NameRef {
  name: string;
}
/**
 * With `tool`, only that tool of the server.
 */
export interface EnableServerParams {
  name: string;
  enabled: boolean;
  tool?: string;
}
/**
 * `definitions` are what needs the user's approval. `problems` name the files that could not be read.
 *
 * `problemParts` are the same problems with their codes.
 */
export interface LibraryListing {
  skills: SkillInfo[];
  plugins: PluginInfo[];
  memory: MemoryFile[];
  definitions: Judged[];
  problems: string[];
  problemParts?: ErrorInfo[];
}
export interface SkillInfo {
  name: string;
  description: string;
  path: string;
  origin: "project" | "user" | "plugin" | "bundled";
  removable: boolean;
}
export interface PluginInfo {
  name: string;
  description: string;
  path: string;
  enabled: boolean;
}
export interface MemoryFile {
  scope: "user" | "project";
  path: string;
  text: string;
}
export interface Judged {
  id: string;
  definition: Definition;
  standing: "approved" | "refused" | "unasked";
}
/**
 * `text` shows all that it would do, and `source` is its file. `scripts` is a hash of the files that it names.
 */
export interface Definition {
  kind: "mcpServer" | "hook" | "permissionRule" | "worktreeSetup" | "workflow";
  name: string;
  source: string;
  text: string;
  scripts: string;
}
export interface CreateSkillParams {
  name: string;
  description?: string;
  inProject?: boolean;
}
export interface SavedFile {
  path: string;
}
/**
 * A folder or a git URL.
 */
export interface InstallParams {
  source: string;
}
export interface Installed {
  names: string[];
}
export interface EnableParams {
  name: string;
  enabled: boolean;
}
export interface NoteParams {
  scope: "user" | "project";
  note: string;
}
export interface TrustParams {
  id: string;
  standing: "approved" | "refused" | "unasked";
}
/**
 * Each agent comes before its own children. `parentId` is there if the thread is a sub-agent itself.
 *
 * `folder` is the worktree that the thread's relative paths mean, if they do not mean the workspace.
 * `taskId` is the task that the thread works for.
 */
export interface AgentTree {
  agents: AgentNode[];
  parentId?: string;
  taskId?: string;
  folder?: string;
}
/**
 * `depth` is 1 for a child. `activity` is its latest call or words. Answer what is `waiting` in its own thread.
 */
export interface AgentNode {
  threadId: string;
  parentId: string;
  name: string;
  depth: number;
  state: "idle" | "running" | "completed" | "failed" | "killed";
  closed: boolean;
  branch?: string;
  usage: Usage1;
  activity: string;
  waiting: (ToolItem | NoticeItem)[];
}
export interface Said {
  text: string;
  parts?: ErrorInfo[];
}
/**
 * `folder` is this window's, for a new one.
 */
export interface ScheduleList {
  schedules: Schedule[];
  folder?: string;
}
/**
 * It is due once its expression has a time after `since`. `nextAt` and `running` are not stored.
 *
 * While there is a `problem`, `failure` is the same error with its code and values.
 */
export interface Schedule {
  name: string;
  cron: string;
  prompt: string;
  folder: string;
  mode: "read-only" | "ask" | "auto" | "unrestricted";
  model?: string;
  assistantId?: string;
  workflow?: string;
  inputs?: {
    [k: string]: string;
  };
  enabled: boolean;
  id: string;
  since: number;
  lastThreadId?: string;
  problem?: string;
  failure?: ErrorInfo;
  nextAt?: number;
  running?: boolean;
}
/**
 * Without `scheduleId`, a new one. With `only`, just the fields of those names change.
 */
export interface SaveScheduleParams {
  scheduleId?: string;
  fields: ScheduleFields;
  only?: string[];
}
/**
 * `cron` has five fields, in local time. `folder` is where it works. What needs approval is denied.
 *
 * With a `workflow`, that is run with the `inputs`, in place of a prompt. Its file says the mode and the model.
 */
export interface ScheduleFields {
  name?: string;
  cron?: string;
  prompt?: string;
  folder?: string;
  mode?: "read-only" | "ask" | "auto" | "unrestricted";
  model?: string;
  assistantId?: string;
  workflow?: string;
  inputs?: {
    [k: string]: string;
  };
  enabled?: boolean;
}
export interface ScheduleRef {
  scheduleId: string;
}
export interface Timeline {
  turnId: string;
  prompt: string;
  status: string;
  duration?: number;
  usage: Usage1;
  moments: Moment[];
}
/**
 * `offset`, from the turn's start, and `duration` are milliseconds. Only what ran has them.
 */
export interface Moment {
  kind: "request" | "tool" | "notice";
  label: string;
  offset?: number;
  duration?: number;
  step?: Step;
  status?: string;
  decision?: string;
}
/**
 * One request to a model, with its retries. `at` is when it went; the other times are milliseconds from then.
 *
 * It carried `messages` items, from those of its turn with a `seq` below `through` and from earlier turns.
 * `setup` is a blob with its system prompt, tools and parameters.
 */
export interface Step {
  step: number;
  model: string;
  at: number;
  firstOutput?: number;
  duration: number;
  usage: Usage1;
  messages: number;
  through: number;
  setup?: string;
}
export interface RequestParams {
  threadId: string;
  turnId: string;
  step: number;
}
/**
 * It has `model`, `system`, `tools`, `parameters` and `history`.
 */
export interface ModelRequestView {
  request: {
    [k: string]: unknown;
  };
}
/**
 * `refresh` asks the providers again instead of using their cached lists.
 */
export interface ListModelsParams {
  refresh?: boolean;
}
/**
 * Without a `defaultModel` there is nothing to ask yet, and a front offers set-up.
 */
export interface ModelListing {
  providers: ProviderInfo[];
  models: ModelInfo[];
  defaultModel?: string;
}
/**
 * `error` says why its models could not be listed.
 */
export interface ProviderInfo {
  name: string;
  label: string;
  api: "openai-chat" | "openai-responses" | "anthropic" | "gemini" | "ollama" | "embedded";
  baseUrl?: string;
  source: "config" | "environment" | "loopback";
  error?: ErrorInfo;
}
/**
 * `ref` is `provider/model`. A capability that is absent is unknown, and is tried.
 *
 * An `external` one is another vendor's agent, which runs whole turns and cannot be compacted.
 */
export interface ModelInfo {
  ref: string;
  name?: string;
  note?: string;
  kind: "chat" | "embedding";
  contextWindow?: number;
  vision?: boolean;
  tools?: boolean;
  reasoning?: boolean;
  editFormat: "replace" | "patch";
  toolFormat?: "native" | "text";
  external?: boolean;
  listedPrices?: Prices;
}
/**
 * US dollars per million tokens. Reading or writing the cache costs the input price unless it has its own.
 */
export interface Prices {
  input: number;
  output: number;
  cached?: number;
  cacheWrite?: number;
}
export interface ModelRef {
  model: string;
}
export interface Presets {
  presets: Preset[];
}
/**
 * A known service. A key that starts with one of `keyPrefixes` is its key. Without `baseUrl` the user gives one.
 */
export interface Preset {
  id: string;
  name: string;
  api: "openai-chat" | "openai-responses" | "anthropic" | "gemini" | "ollama" | "embedded";
  baseUrl?: string;
  local: boolean;
  keyEnvs: string[];
  keyPrefixes: string[];
  keyUrl?: string;
  signIn?: "browser" | "cloud";
}
/**
 * Give a `preset`, a `baseUrl`, or only an `apiKey` whose prefix names its service.
 *
 * `api: "embedded"` alone sets up the model that runs on this machine. `model` is for a server that lists none.
 * With `signIn` no key is given: OpenRouter's comes from `pillion/provider/signIn`, and a cloud uses its credentials.
 */
export interface AddProviderParams {
  preset?: string;
  name?: string;
  api?: "openai-chat" | "openai-responses" | "anthropic" | "gemini" | "ollama" | "embedded";
  baseUrl?: string;
  apiKey?: string;
  model?: string;
  signIn?: boolean;
  region?: string;
  project?: string;
  profile?: string;
}
export interface SignInParams {
  preset: string;
  baseUrl?: string;
}
export interface SignInPage {
  url: string;
}
export interface SetKeyParams {
  provider: string;
  apiKey: string;
}
export interface ProviderRef {
  provider: string;
}
/**
 * The outcome of a connection test. Its steps end at the first that failed, whose message says what to do.
 */
export interface ConnectionReport {
  ok: boolean;
  message: string;
  error?: ErrorInfo;
  steps: ConnectionStep[];
}
/**
 * One step of a connection test. `call` is the model's tool call, and `result` its answer to the tool's result.
 */
export interface ConnectionStep {
  name: "settings" | "key" | "models" | "request" | "call" | "result";
  status: "passed" | "warning" | "failed";
  message: string;
}
/**
 * `error` names the file and line of a broken config.
 */
export interface ConfigStatus {
  path: string;
  mode: "read-only" | "ask" | "auto" | "unrestricted";
  warnings: string[];
  warningParts?: ErrorInfo[];
  error?: ErrorInfo;
}
/**
 * By their keys in config.toml, such as `permissions.mode`. One without a value is absent.
 */
export interface SettingValues {
  values: {
    [k: string]: unknown;
  };
}
/**
 * Without `value`, back to the default. With `present`, `value` is put into a list, or taken out of it.
 */
export interface SetSettingParams {
  key: string;
  value?: JsonValue;
  present?: boolean;
}
/**
 * With `useModel`, the next-edit model is asked when no rule applies, and the answer takes as long as it does.
 */
export interface NextEditParams {
  uri: string;
  position: DocumentPosition;
  useModel?: boolean;
}
/**
 * As in LSP: both count from 0, and `character` is in the negotiated position encoding.
 */
export interface DocumentPosition {
  line: number;
  character: number;
}
export interface NextEdit {
  edit?: ProposedEdit;
}
/**
 * It may be in another open document. It holds for the text as the server had it when it answered.
 */
export interface ProposedEdit {
  uri: string;
  range: DocumentRange;
  newText: string;
}
export interface DocumentRange {
  start: DocumentPosition;
  end: DocumentPosition;
}
export interface CompletionStatusParams {
  uri?: string;
}
/**
 * `state` is about the document that was asked for, and `message` says it in a sentence.
 *
 * It is `off` with no `model`, `disabled` for the document's language, and `withheld` for a file that is never sent.
 */
export interface CompletionStatus {
  state: "off" | "ready" | "snoozed" | "disabled" | "withheld" | "failing";
  message: string;
  model?: string;
  nextEdit: boolean;
}
/**
 * 0 ends a snooze.
 */
export interface SnoozeParams {
  minutes: number;
}
/**
 * `language` is a document's `languageId`.
 */
export interface LanguageParams {
  language: string;
  enabled: boolean;
}
/**
 * `query` is plain text: no character in it has a special meaning.
 */
export interface CodeParams {
  query: string;
  limit?: number;
}
/**
 * The hits are best first. `notes` say what could not be searched.
 */
export interface CodeHits {
  hits: CodeHit[];
  notes?: string[];
}
/**
 * A function, a class or a run of other lines, which count from 1. `path` is from the workspace's first folder.
 */
export interface CodeHit {
  path: string;
  startLine: number;
  endLine: number;
  name?: string;
  text: string;
}
/**
 * Without a `model`, nothing is found by meaning. `local/embedder` runs on this machine.
 */
export interface EmbeddingChoice {
  model?: string;
}
/**
 * Without a title, the prompt's first words are used. With `goal`, a planner makes tasks of the prompt.
 */
export interface CreateTaskParams {
  title?: string;
  prompt: string;
  check?: string;
  after?: string[];
  mode?: "read-only" | "ask" | "auto" | "unrestricted";
  model?: string;
  assistantId?: string;
  teamId?: string;
  autoMerge?: boolean;
  rank?: number;
  goal?: boolean;
}
export interface TaskRef {
  taskId: string;
}
/**
 * `spent` is the sum of all the cards. While it has reached a limit, `problem` says so and no task starts.
 */
export interface TaskList {
  tasks: TaskCard[];
  spent: Spending;
  maxCost: number;
  maxSteps: number;
  problem?: ErrorInfo;
}
/**
 * A running task has its latest `activity` and its `questions`. `blockedBy` are the tasks that it waits for.
 */
export interface TaskCard {
  title: string;
  prompt?: string;
  check?: string;
  after?: string[];
  mode?: "read-only" | "ask" | "auto" | "unrestricted";
  model?: string;
  assistantId?: string;
  teamId?: string;
  autoMerge?: boolean;
  rank?: number;
  id: string;
  folder: string;
  kind: "task" | "goal" | "workflow";
  status: "backlog" | "waiting" | "running" | "review" | "failed" | "interrupted" | "done";
  threadId?: string;
  goalId?: string;
  contestId?: string;
  comments?: ReviewComment[];
  retries?: number;
  conflicts?: number;
  checked?: string;
  resumeAt?: number;
  spent?: Spending;
  run?: WorkflowRun;
  progress?: {
    [k: string]: StepProgress;
  };
  outcome?: "merged" | "kept" | "discarded" | "planned";
  earlierStatus?: "backlog" | "waiting" | "running" | "review" | "failed" | "interrupted" | "done";
  branch?: string;
  mergedIn?: string;
  problem?: ErrorInfo;
  notes?: ErrorInfo[];
  activity?: string;
  questions?: TaskQuestion[];
  blockedBy?: string[];
}
/**
 * Words for a task's agent. With `path`, they are about the `line` of that file that reads `quote`.
 */
export interface ReviewComment {
  id: string;
  text: string;
  path?: string;
  line?: number;
  quote?: string;
}
/**
 * `cost` is in US dollars, and leaves out models whose price is unknown. A step is one request to a model.
 */
export interface Spending {
  cost: number;
  tokens: number;
  steps: number;
}
/**
 * A workflow as it was when its run began. `definition` is what the user must have trusted.
 */
export interface WorkflowRun {
  name: string;
  inputs: {
    [k: string]: string;
  };
  steps: WorkflowStep[];
  definition: Definition;
}
/**
 * `text` is an agent's prompt, a command or a question. `after` are the steps that the graph draws before it.
 *
 * It is skipped unless its `condition` holds and all the steps that it `needs` have passed.
 * With `mayFail`, the run goes on after it fails.
 */
export interface WorkflowStep {
  id: string;
  kind: "agent" | "command" | "approval";
  text: string;
  after: string[];
  needs: string[];
  condition?: string;
  mayFail: boolean;
  assistant?: string;
  model?: string;
  mode?: "read-only" | "ask" | "auto" | "unrestricted";
  check?: string;
  timeout?: number;
}
/**
 * A step's output is in the logs: in the item `itemId` of the run's thread, or in an agent's own `threadId`.
 */
export interface StepProgress {
  status: "pending" | "running" | "passed" | "failed" | "skipped";
  itemId?: string;
  threadId?: string;
}
/**
 * An item that waits for the user. Answer it in its `threadId`, with `pillion/approval/respond`.
 */
export interface TaskQuestion {
  threadId: string;
  item: ToolItem | NoticeItem;
}
/**
 * The unmerged changes as a unified `diff`, the agent's last `answer`, and the latest run of the `check`.
 *
 * A task that is running has no `diff` yet.
 */
export interface TaskWork {
  diff: string;
  answer: string;
  check?: ToolItem;
}
/**
 * Only the fields that are given change, and those in `unset` are cleared.
 */
export interface UpdateTaskParams {
  taskId: string;
  fields: TaskFields;
  unset?: string[];
}
/**
 * `check` is a command that must pass before review. `after` are the tasks that must be merged first.
 *
 * `teamId` is a group of assistants with roles. With `autoMerge`, the task is merged as soon as it reaches review.
 */
export interface TaskFields {
  title?: string;
  prompt?: string;
  check?: string;
  after?: string[];
  mode?: "read-only" | "ask" | "auto" | "unrestricted";
  model?: string;
  assistantId?: string;
  teamId?: string;
  autoMerge?: boolean;
  rank?: number;
}
export interface CommentParams {
  taskId: string;
  comment: ReviewComment1;
}
/**
 * Words for a task's agent. With `path`, they are about the `line` of that file that reads `quote`.
 */
export interface ReviewComment1 {
  id?: string;
  text: string;
  path?: string;
  line?: number;
  quote?: string;
}
export interface CommentRef {
  taskId: string;
  commentId: string;
}
/**
 * On a conflict, `resolve` sends the task back to its agent on the newer files, and `mark` writes markers.
 */
export interface MergeTaskParams {
  taskId: string;
  onConflict?: "refuse" | "resolve" | "mark";
}
export interface CompareParams {
  taskId: string;
  /**
   * @minItems 1
   * @maxItems 8
   */
  models:
    | [string]
    | [string, string]
    | [string, string, string]
    | [string, string, string, string]
    | [string, string, string, string, string]
    | [string, string, string, string, string, string]
    | [string, string, string, string, string, string, string]
    | [string, string, string, string, string, string, string, string];
}
export interface TaskIds {
  taskIds: string[];
}
export interface TeamList {
  teams: Team[];
}
/**
 * The names of a group's assistants, by their roles.
 */
export interface Team {
  id: string;
  name: string;
  planner?: string;
  implementer?: string;
  reviewers: string[];
}
/**
 * `problems` are the mistakes in the files that could not be read, each with its file and line.
 */
export interface WorkflowList {
  workflows: WorkflowInfo[];
  problems: ErrorInfo[];
}
export interface WorkflowInfo {
  name: string;
  description: string;
  path: string;
  inputs: WorkflowInput[];
}
/**
 * An input without a `default` is required.
 */
export interface WorkflowInput {
  name: string;
  description: string;
  default?: string;
}
export interface RunWorkflowParams {
  name: string;
  inputs?: {
    [k: string]: string;
  };
}
export interface SaveParams {
  uri: string;
  version: number;
}
export interface SaveResult {
  saved: boolean;
}
/**
 * With `wait`, have the file checked, open or not, and answer when the results settle, within two seconds.
 */
export interface DiagnosticsParams {
  uri: string;
  wait: boolean;
}
export interface DiagnosticsResult {
  diagnostics?: EditorDiagnostic[];
}
/**
 * `line` counts from 0.
 */
export interface EditorDiagnostic {
  line: number;
  severity: "error" | "warning" | "information" | "hint";
  message: string;
  source?: string;
}
/**
 * The file need not be open.
 */
export interface SymbolParams {
  uri: string;
  position: DocumentPosition;
}
export interface LocationsResult {
  locations?: EditorLocation[];
}
/**
 * `line` counts from 0.
 */
export interface EditorLocation {
  uri: string;
  line: number;
}
/**
 * With `threadId`, show that chat, at `turnId`. Otherwise use the current one: with `text`, send that with the
 * `attachments`, in `mode` if there is one; without, add them to the draft.
 */
export interface ChatParams {
  threadId?: string;
  turnId?: string;
  text?: string;
  attachments: Attachment[];
  mode?: "read-only" | "ask" | "auto" | "unrestricted";
}
/**
 * Sets the fields that are present, but adds to `usage`, `allow`, `agents` and `handled`.
 *
 * `allow` are the thread's own rules, `agents` its children, and `handled` its applied or dismissed findings.
 */
export interface ThreadUpdated {
  threadId?: string;
  kind: "thread.updated";
  title?: string;
  assistantId?: string;
  overrides?: Overrides;
  pinned?: boolean;
  binned?: boolean;
  allow?: string[];
  usage?: Usage1;
  role?: Role;
  agents?: string[];
  remote?: Remote;
  handled?: string[];
}
/**
 * A child's place. `mode` is the most that it may have, and `reported` the last turn that its parent heard of.
 *
 * The thread of a task has its `taskId`, and an empty `parentId`.
 */
export interface Role {
  parentId: string;
  name: string;
  mode: "read-only" | "ask" | "auto" | "unrestricted";
  worktree?: Worktree;
  reported?: string;
  closed: boolean;
  taskId?: string;
}
/**
 * It is in `.pillion/worktrees/THREAD` under `home`, on the branch `pillion/THREAD`.
 *
 * It was made from the repository at `origin`, at the commit `base`. `merged` are its commits at each merge so far.
 * The agent works in its `subfolder`.
 */
export interface Worktree {
  home: string;
  origin: string;
  subfolder: string;
  base: string;
  merged?: string[];
}
/**
 * Another vendor's session, which knows this thread up to and including `turnId`.
 */
export interface Remote {
  model: string;
  sessionId: string;
  turnId: string;
}
/**
 * The active branch now ends at `turnId`, or is empty without one. Subscribe again to get its turns.
 */
export interface HeadMoved {
  threadId?: string;
  kind: "head.moved";
  turnId?: string;
}
/**
 * The turn follows `parentId`, or is a first turn, and becomes the end of the active branch.
 *
 * `variables` are what the assistant's prompts were filled with. `siblings` is as on a turn, and is sent, not stored.
 */
export interface TurnStarted {
  threadId?: string;
  kind: "turn.started";
  turnId: string;
  parentId?: string;
  at: number;
  model?: string;
  mode?: "read-only" | "ask" | "auto" | "unrestricted";
  variables?: {
    [k: string]: string;
  };
  siblings?: string[];
}
/**
 * Takes a turn out of what models are sent, or puts it back. It stays in the chat.
 */
export interface TurnExcluded {
  threadId?: string;
  kind: "turn.excluded";
  turnId: string;
  excluded: boolean;
}
/**
 * The totals so far, after each response, with the `step` that just ended.
 */
export interface TurnUpdated {
  threadId?: string;
  kind: "turn.updated";
  turnId: string;
  usage: Usage1;
  context?: ContextUse;
  step?: Step;
}
export interface TurnCompleted {
  threadId?: string;
  kind: "turn.completed";
  turnId: string;
  at: number;
  status: "completed" | "interrupted" | "failed";
  usage: Usage1;
  context?: ContextUse;
  error?: ErrorInfo;
  steps?: Step[];
}
/**
 * Carries the whole item. It is completed once, for good; one that is whole from the start is only completed.
 */
export interface ItemEvent {
  threadId?: string;
  kind: "item.started" | "item.updated" | "item.completed";
  turnId: string;
  item: UserItem | AssistantItem | ReasoningItem | ToolItem | NoticeItem | CompactionItem;
}
/**
 * Appends to an open item's `text`, or to a tool's `output`.
 */
export interface ItemDelta {
  threadId?: string;
  kind: "item.delta";
  turnId: string;
  itemId: string;
  text: string;
}
export interface ChangesKept {
  kind: "changes.kept";
  threadId?: string;
  reviews: Review[];
}
/**
 * What the user has yet to keep or revert of a file's changes, up to and including the item `through`.
 */
export interface Review {
  path: string;
  through: string;
  pending?: FileChange;
  hunks: HunkPlace[];
  whole: boolean;
}
/**
 * Lines count from 0, and an end is not included. `edited` says that the user has changed these lines too.
 */
export interface HunkPlace {
  id: string;
  start: number;
  end: number;
  baseStart: number;
  baseEnd: number;
  edited: boolean;
}
/**
 * Pillion is about to make `changes` for the user: a rewind, a revert of hunks, or the undoing of either.
 *
 * A rewind takes back the turn `turnId` and all later ones; `head` is where the chat ended before it. One that is
 * `forced` may also take back what the user wrote. It makes the `newFolders`, and removes those of the
 * `removedFolders` that end up empty.
 */
export interface RestoreStarted {
  kind: "restore.started";
  threadId?: string;
  restoreId: string;
  at: number;
  action: "rewind" | "revert" | "undo";
  restore: "chat" | "files" | "both";
  turnId?: string;
  head?: string;
  undoes?: string;
  forced?: boolean;
  changes: FileChange[];
  newFolders?: string[];
  removedFolders?: string[];
  reviews: Review[];
}
/**
 * `failed` are the paths among the changes that were not written after all.
 *
 * `rolledBack` says that a write failed, so that the restore as a whole was not made.
 */
export interface RestoreCompleted {
  kind: "restore.completed";
  threadId?: string;
  restoreId: string;
  failed: string[];
  rolledBack?: boolean;
}
export interface Changed {
  topic: "threads" | "assistants" | "config" | "mcp" | "agents" | "completion" | "tasks";
}
/**
 * With a `problem`, records are held in memory until they can be written. Without one, saving has resumed.
 *
 * `failure` is the same problem with its code and values.
 */
export interface StorageStatus {
  problem?: string;
  failure?: ErrorInfo;
}
