/** The sidebar and the editor tab: two views of one chat. */

import * as vscode from "vscode";
import type { Services } from "../../agent/services";
import { describeFill } from "../../core/context/meter";
import { t } from "../../core/l10n";
import { lastOfType } from "../../core/log/queries";
import { messageOf } from "../../core/util";
import { waitsForUser } from "../../core/views/activity";
import { diffOf } from "../../core/views/calls";
import { type HostMessage, VIEW_COMMANDS, type ViewMessage } from "../../core/views/protocol";
import { Draft } from "../../system/store/draft";
import type { Approvals } from "../approvals";
import { notify } from "../dialogs";
import type { InlineReview } from "../review/review";
import { writeSettings } from "../settings";
import type { Typing } from "../typing";
import type { Commits } from "./commits";
import type { Composer } from "./composer";
import { Connection } from "./connection";
import type { EditorContext } from "./editor-context";
import { FileFinder } from "./files";
import { Pacer } from "./pacer";
import { loadPage } from "./page";
import type { Screen } from "./screen";
import { inquiryId, viewStateOf } from "./view-state";

export const PANEL = "myagent.panel";

interface Parts {
  extensionUri: vscode.Uri;
  services: Services;
  screen: Screen;
  composer: Composer;
  context: EditorContext;
  review: InlineReview;
  approvals: Approvals;
  commits: Commits;
  typing: Typing;
}

export class ChatViews implements vscode.WebviewViewProvider, vscode.WebviewPanelSerializer {
  private sidebar?: { view: vscode.WebviewView; connection: Connection };
  private panel?: { view: vscode.WebviewPanel; connection: Connection };
  private readonly listeners: vscode.Disposable;
  private readonly pacer = new Pacer(() => this.flush());
  private readonly files = new FileFinder();
  /** For a sidebar that VS Code has yet to create. */
  private readonly unsent: HostMessage[] = [];

  constructor(private readonly parts: Parts) {
    const { services, screen, context, review, approvals, commits } = parts;
    const changes = [
      screen.onChange,
      context.onChange,
      review.onDidChangeCodeLenses,
      approvals.onChange,
      commits.onChange,
      vscode.workspace.onDidChangeConfiguration,
    ];
    services.mcp.onChange = () => this.pacer.schedule();
    this.listeners = vscode.Disposable.from(
      ...changes.map((event) => event(() => this.pacer.schedule())),
      screen.onEvent(({ event, agent }) => {
        if (screen.shows(agent)) this.pacer.onEvent(event);
        this.files.forget();
      }),
    );
  }

  /** Shows the chat, and leaves the keyboard where it is. */
  reveal(): void {
    if (this.panel?.view.visible || this.sidebar?.view.visible) return;
    void vscode.commands.executeCommand("myagent.chat.focus", { preserveFocus: true });
  }

  /** Gives the chat's input the keyboard, and adds `text` to it. */
  async focusInput(text?: string): Promise<void> {
    const message: HostMessage = text === undefined ? { type: "focus" } : { type: "insert", text };
    if (this.panel?.view.visible) this.panel.view.reveal();
    else await vscode.commands.executeCommand("myagent.chat.focus");
    const target = this.panel?.view.visible ? this.panel : this.sidebar;
    if (target) target.connection.post(message);
    else this.unsent.push(message);
  }

  openPanel(): void {
    if (this.panel) this.panel.view.reveal();
    else
      void this.deserializeWebviewPanel(
        vscode.window.createWebviewPanel(PANEL, "MyAgent", vscode.ViewColumn.Active, { retainContextWhenHidden: true }),
      );
  }

  async deserializeWebviewPanel(view: vscode.WebviewPanel): Promise<void> {
    view.iconPath = vscode.Uri.joinPath(this.parts.extensionUri, "media", "icon.png");
    this.panel = { view, connection: this.connect(view.webview) };
    view.onDidDispose(() => {
      this.panel = undefined;
    });
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.sidebar = { view, connection: this.connect(view.webview) };
    for (const message of this.unsent.splice(0)) this.sidebar.connection.post(message);
    view.onDidChangeVisibility(() => this.pacer.schedule());
    view.onDidDispose(() => {
      this.sidebar = undefined;
    });
  }

  dispose(): void {
    this.pacer.cancel();
    this.listeners.dispose();
  }

  private connect(webview: vscode.Webview): Connection {
    const connection = new Connection(webview);
    webview.onDidReceiveMessage((message: ViewMessage) =>
      this.receive(message, connection).catch((error) => notify("error", messageOf(error))),
    );
    loadPage(webview, this.parts.extensionUri);
    return connection;
  }

  private async receive(message: ViewMessage, connection: Connection): Promise<unknown> {
    const { services, screen, composer, context, approvals, commits, typing } = this.parts;
    const agent = screen.agent();
    const draft = new Draft(screen.chats.root, connection === this.panel?.connection ? "tab" : "sidebar");
    switch (message.type) {
      case "ready":
        connection.ready({ type: "draft", ...draft.read() });
        return this.flush();
      case "showEarlier":
        connection.showEarlier();
        return this.flush();
      case "draftImages":
        return draft.write("images", message.images);
      case "draftText":
        return draft.write("text", message.text);
      case "sendUnsent":
        return composer.sendUnsent(message.index);
      case "typing":
        return typing.note();
      case "approve":
        typing.noteEnd();
        return approvals.answer(message.id, message.answer);
      case "leaveToCard":
        return approvals.leaveToCard(message.id);
      case "askInChatOnly":
        return writeSettings({ commandApproval: "chat" });
      case "answer":
        return message.id === inquiryId(agent) && agent.answer(message.text);
      case "commit":
        return commits.confirm(agent, message.id, message.message, message.paths);
      case "reviseCommit":
        return commits.revise(message.id, message.message, message.paths);
      case "describeFill":
        return connection.post({ type: "fill", lines: describeFill(agent.chat.events) });
      case "cancelCommit":
        return commits.offer(agent, undefined);
      case "send":
        typing.noteEnd();
        return composer.submit(message.text, message.images, message.replaces);
      case "command":
        return (
          VIEW_COMMANDS.includes(message.name) &&
          vscode.commands.executeCommand(`myagent.${message.name}`, ...(message.args ?? []))
        );
      case "remedy":
        return composer.apply(message.remedy);
      case "setProfile":
        await writeSettings({ profile: message.profile });
        return message.goesOn && composer.apply("continue");
      case "setMode":
        return screen.setMode(message.mode);
      case "carryOutPlan":
        return composer.carryOutPlan();
      case "removeChip":
        return context.removeChip();
      case "apply":
        return agent.click(t("Apply the code block."), { ...message, kind: "apply", activeFile: context.activeFile });
      case "runOfferedChecks":
        return agent.click(t("Run {0}", message.label), { kind: "check" });
      case "useOfferedCheck": {
        const command = lastOfType(agent.chat.events, "end")?.offeredChecks?.[0]?.command ?? "";
        // It is written to the workspace's settings, but it is the user's own choice and need not be asked about again.
        (await services.grantFile()).forChat(agent.chat.id).add("checks", [command]);
        return vscode.workspace
          .getConfiguration("myagent")
          .update("verifyCommand", command, vscode.ConfigurationTarget.Workspace);
      }
      case "addProvingTest":
        return composer.addProvingTest();
      case "detail": {
        const event = agent.chat.events[message.index];
        return event?.type === "result" && connection.post({ ...message, text: event.text, diff: diffOf(event) });
      }
      case "complete":
        return connection.post({
          type: "completions",
          query: message.query,
          items: await this.files.completionsFor(message.query),
        });
      case "open":
        return this.files.open(message.path, message.line);
      case "copy":
        return vscode.env.clipboard.writeText(message.text);
    }
  }

  private flush(): void {
    if (!this.sidebar && !this.panel) return;
    const { screen, context, review, approvals, commits } = this.parts;
    const agent = screen.agent();
    this.pacer.cancel();
    const state = viewStateOf(agent, {
      review: review.card,
      approvals: approvals.cards,
      commit: commits.cardFor(agent),
      chip: context.chip,
    });
    for (const each of [this.sidebar, this.panel]) each?.connection.update(agent.chat, state);
    if (!this.sidebar) return;
    const isOverlooked = screen
      .busyAgents()
      .some((each) => waitsForUser(each.live.activity) && !(screen.shows(each) && this.sidebar?.view.visible));
    // VS Code leaves a webview's badge in place when it is set to undefined, but hides one of 0.
    const badge = isOverlooked ? { value: 1, tooltip: t("MyAgent is waiting for you") } : { value: 0, tooltip: "" };
    if (badge.value !== (this.sidebar.view.badge?.value ?? 0)) this.sidebar.view.badge = badge;
  }
}
