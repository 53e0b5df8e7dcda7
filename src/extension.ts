import path from "node:path";
import * as vscode from "vscode";
import { Agent } from "./agent/agent";
import { Chats } from "./agent/chats";
import { Keys } from "./agent/keys";
import { Live } from "./agent/live";
import { Models } from "./agent/models";
import type { ChatEvent } from "./core/events";
import { setTranslations } from "./core/l10n";
import { logLineOf } from "./core/views/log-line";
import { ChatViews, PANEL } from "./editor/chat/chat-views";
import { Composer } from "./editor/chat/composer";
import { explainTask, fixTask, registerQuickFix, selectionMention } from "./editor/chat/editor-actions";
import { EditorContext } from "./editor/chat/editor-context";
import { exportChat, showHistory } from "./editor/chat/history";
import { Inspector } from "./editor/chat/inspector";
import { statusBar } from "./editor/chat/status-bar";
import { Changes } from "./editor/review/changes";
import { InlineReview } from "./editor/review/review";
import { readSettings } from "./editor/settings";
import { managePermissions } from "./editor/setup/manage-permissions";
import { SetUp } from "./editor/setup/set-up";
import { workspaceStorage } from "./editor/storage";
import { terminalDisplay } from "./editor/terminal";
import { Snapshots } from "./system/checkpoints/snapshots";
import { WorkerInterpreter } from "./system/interpreter/interpreter";
import { McpServers } from "./system/mcp/servers";
import { Commands } from "./system/shell/commands";
import { GrantFile } from "./system/store/grant-file";
import { Ledger } from "./system/store/ledger";

/** What other extensions and scripts can use. */
export interface Api {
  onEvent: vscode.Event<ChatEvent>;
}

export function activate(context: vscode.ExtensionContext): Api {
  setTranslations(vscode.l10n.bundle, vscode.env.language);
  const storage = workspaceStorage(context);
  const log = vscode.window.createOutputChannel("MyAgent", { log: true });
  const keys = new Keys(context.secrets);
  const live = new Live();
  const chats = new Chats(path.join(storage, "chats"), keys.redact);
  const grantFile = new GrantFile(path.join(storage, "grants.json"));
  const commands = new Commands(terminalDisplay((text) => live.output(text)));
  const models = new Models(
    keys,
    new Ledger(path.join(context.globalStorageUri.fsPath, "ledger")),
    context.globalState,
  );
  const review = new InlineReview();
  const snapshots = new Snapshots(path.join(storage, "snapshots"));
  const interpreter = new WorkerInterpreter(path.join(context.extensionPath, "dist"));
  const mcp = new McpServers();
  const agent = new Agent({
    extensionPath: context.extensionPath,
    interpreter,
    mcp,
    chats,
    commands,
    grantFile,
    live,
    models,
    review,
    snapshots,
  });
  const changes = new Changes(chats, snapshots, agent);
  const inspector = new Inspector(chats);
  const setUp = new SetUp(keys, (signal) => models.test(readSettings(), signal));
  const editorContext = new EditorContext();
  const composer = new Composer(agent, chats, editorContext);
  const views = new ChatViews({
    extensionUri: context.extensionUri,
    agent,
    chats,
    composer,
    context: editorContext,
    grantFile,
    live,
    mcp,
    models,
    review,
  });
  const reveal = (): void => views.reveal();
  const resume = (id: string): Promise<void> =>
    agent
      .stop()
      .then(() => chats.resume(id))
      .then(reveal);

  const handlers: Record<string, (...args: never[]) => unknown> = {
    runTask: (task?: unknown) => composer.runTask(task, reveal),
    explain: () => composer.runTask(explainTask(), reveal),
    fix: (uri?: vscode.Uri, problems?: vscode.Diagnostic[]) => composer.runTask(fixTask(uri, problems), reveal),
    addToChat: () => views.insert(selectionMention()),
    openInEditor: () => views.openPanel(),
    compact: () => agent.compact(composer.mode),
    history: () => showHistory(chats, resume),
    resumeChat: resume,
    exportChat: () => exportChat(chats),
    switchModel: () => setUp.switchModel(),
    stop: () => agent.stop(),
    newChat: () => agent.stop().then(() => chats.startNew()),
    showSummary: async () => {
      reveal();
      return (await import("./editor/chat/summary")).showSummary(chats);
    },
    inspect: inspector.open.bind(inspector),
    acceptHunk: (index?: number) => review.decide(true, index),
    rejectHunk: (index?: number) => review.decide(false, index),
    rejectWithReason: (index?: number) => review.rejectWithReason(index),
    acceptAll: () => review.decideAll(true),
    rejectAll: () => review.decideAll(false),
    acceptFurther: () => review.acceptFurther(),
    showReview: () => review.move(0),
    nextHunk: () => review.move(1),
    previousHunk: () => review.move(-1),
    showChanges: (index?: number, file?: string) => changes.show(index, file),
    revertTask: () => changes.revertLastTask(),
    restoreTo: (index: number) => changes.restoreTo(index),
    undoRevert: () => changes.undoRevert(),
    setUpModel: () => setUp.setUpModel(),
    setApiKey: () => setUp.setApiKey(),
    importConfig: async (uri?: vscode.Uri) => (await import("./editor/setup/import-config")).importConfig(keys, uri),
    managePermissions: () => managePermissions(grantFile, chats.current.id),
    resetPermissions: () => grantFile.reset(),
    showLog: () => log.show(),
  };

  context.subscriptions.push(
    // First, so that a closing window records nothing more and starts nothing more.
    chats,
    agent,
    log,
    views,
    editorContext,
    registerQuickFix(),
    vscode.window.registerWebviewPanelSerializer(PANEL, views),
    commands,
    inspector,
    review,
    changes,
    interpreter,
    mcp,
    statusBar(live, models),
    chats.onSwitch(() => interpreter.dispose()),
    chats.onEvent((event) => {
      const line = logLineOf(event);
      if (line) log.info(line);
    }),
    vscode.window.registerWebviewViewProvider("myagent.chat", views, {
      webviewOptions: { retainContextWhenHidden: true },
    }),
    ...Object.entries(handlers).map(([name, handler]) => vscode.commands.registerCommand(`myagent.${name}`, handler)),
  );
  return { onEvent: chats.onEvent };
}
