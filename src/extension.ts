import path from "node:path";
import * as vscode from "vscode";
import { Keys } from "./agent/keys";
import { Services } from "./agent/services";
import { setTranslations } from "./core/l10n";
import type { ChatEvent } from "./core/log/events";
import { logLineOf } from "./core/views/log-line";
import { Approvals } from "./editor/approvals";
import { ChatViews, PANEL } from "./editor/chat/chat-views";
import { Commits } from "./editor/chat/commits";
import { Composer } from "./editor/chat/composer";
import { explainTask, fixTask, registerQuickFix, selectionMention } from "./editor/chat/editor-actions";
import { EditorContext } from "./editor/chat/editor-context";
import { exportChat, showHistory } from "./editor/chat/history";
import { Inspector } from "./editor/chat/inspector";
import { Screen } from "./editor/chat/screen";
import { signs } from "./editor/chat/signs";
import { statusBar } from "./editor/chat/status-bar";
import { editorHost } from "./editor/host";
import { Changes } from "./editor/review/changes";
import { InlineReview } from "./editor/review/review";
import { openExample, openWalkthrough, resumeWalkthrough } from "./editor/setup/example";
import { managePermissions } from "./editor/setup/manage-permissions";
import type { SetUp } from "./editor/setup/set-up";
import { Typing } from "./editor/typing";

/** What other extensions and scripts can use. */
export interface Api {
  /** The events of every chat in this window, as they are recorded. */
  onEvent: vscode.Event<ChatEvent & { chatId: string }>;
}

export function activate(context: vscode.ExtensionContext): Api {
  setTranslations(vscode.l10n.bundle, vscode.env.language);
  const log = vscode.window.createOutputChannel("MyAgent", { log: true });
  const keys = new Keys(context.secrets);
  const review = new InlineReview();
  const typing = new Typing();
  const approvals = new Approvals(typing, () => views.reveal());
  const commits = new Commits();
  const host = editorHost(context, { keys, review, approvals, isOnScreen: (agent) => screen.shows(agent) });
  const services = new Services(host);
  const { models } = services;
  services.ledger.adopt(path.join(context.globalStorageUri.fsPath, "ledger"));
  const screen: Screen = new Screen(services);
  const changes = new Changes(screen, services.snapshots);
  const inspector = new Inspector(screen);
  const setUp = async (): Promise<SetUp> => new (await import("./editor/setup/set-up")).SetUp(keys, models);
  const editorContext = new EditorContext();
  const composer = new Composer(screen, editorContext, commits);
  const { extensionUri } = context;
  const views: ChatViews = new ChatViews({
    extensionUri,
    services,
    screen,
    composer,
    context: editorContext,
    review,
    approvals,
    commits,
    typing,
  });
  const events = new vscode.EventEmitter<ChatEvent & { chatId: string }>();
  const reveal = (): void => views.reveal();
  const resume = (id: string): void => {
    screen.resume(id);
    void views.focusInput();
  };

  const handlers: Record<string, (...args: never[]) => unknown> = {
    runTask: (task?: unknown) => composer.runTask(task, reveal),
    explain: () => composer.runTask(explainTask(), reveal),
    fix: (uri?: vscode.Uri, problems?: vscode.Diagnostic[]) => composer.runTask(fixTask(uri, problems), reveal),
    addToChat: () => views.focusInput(selectionMention()),
    openInEditor: () => views.openPanel(),
    compact: () => screen.agent().compact(),
    history: () => showHistory(screen, resume),
    resumeChat: resume,
    exportChat: () => exportChat(screen),
    switchModel: async () => (await setUp()).switchModel(),
    switchReasoning: async () => (await setUp()).switchReasoning(),
    getStarted: () => openWalkthrough(),
    openExample: () => openExample(context.extensionPath),
    stop: () => screen.stop(),
    newChat: () => screen.startNew(),
    showSummary: async () => {
      reveal();
      return (await import("./agent/summary")).addSummary(screen.agent());
    },
    inspect: inspector.open.bind(inspector),
    acceptHunk: (id?: number, side?: string) => review.decide(true, id, side),
    rejectHunk: (id?: number, side?: string) => review.decide(false, id, side),
    rejectWithReason: (id?: number, side?: string) => review.rejectWithReason(id, side),
    acceptFile: () => review.decideFile(true),
    rejectFile: () => review.decideFile(false),
    acceptAll: () => review.decideAll(true),
    rejectAll: () => review.decideAll(false),
    acceptFurther: () => review.acceptFurther(),
    showReview: (position?: number) => review.showFile(position),
    nextHunk: () => review.move(1),
    previousHunk: () => review.move(-1),
    showChanges: (index?: number, file?: string) => changes.show(index, file),
    revertTask: () => changes.revertLastTask(),
    revertChanges: (index: number, file?: string) => changes.revert(index, file),
    restoreTo: (index: number) => changes.restoreTo(index),
    undoRevert: (index?: number) => changes.undoRevert(index),
    setUpModel: async () => (await setUp()).setUpModel(),
    addProfile: async () => (await setUp()).addProfile(),
    setApiKey: async () => (await setUp()).setApiKey(),
    importConfig: async (uri?: vscode.Uri) => (await import("./editor/setup/import-config")).importConfig(keys, uri),
    managePermissions: async () => managePermissions(await services.grantFile(), screen.agent().chat.id),
    resetPermissions: async () => (await services.grantFile()).reset(),
    showLog: () => log.show(),
  };

  context.subscriptions.push(
    // First, so that a closing window records nothing more and starts nothing more.
    screen,
    services,
    log,
    views,
    typing,
    editorContext,
    registerQuickFix(),
    vscode.window.registerWebviewPanelSerializer(PANEL, views),
    inspector,
    review,
    changes,
    statusBar(screen, models),
    signs(screen),
    screen.onEvent(({ event, agent }) => {
      events.fire({ ...event, chatId: agent.chat.id });
      // It ticks the walkthrough's step.
      if (event.type === "end" && event.report.task !== "unverified")
        void vscode.commands.executeCommand("setContext", "myagent.hasVerdict", true);
      const line = logLineOf(event);
      if (line) log.info(line);
    }),
    vscode.window.registerWebviewViewProvider("myagent.chat", views, {
      webviewOptions: { retainContextWhenHidden: true },
    }),
    ...Object.entries(handlers).map(([name, handler]) => vscode.commands.registerCommand(`myagent.${name}`, handler)),
  );
  resumeWalkthrough();
  return { onEvent: events.event };
}
