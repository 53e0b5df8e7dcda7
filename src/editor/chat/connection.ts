import type * as vscode from "vscode";
import type { HostMessage, ViewState } from "../../core/views/protocol";
import { pageStart, slim } from "../../core/views/transcript";
import type { ChatFile } from "../../system/store/chat-file";

const PAGE_EVENTS = 120;
/** A view that has grown past this drops its oldest events when the next task starts. */
const MAX_EVENTS = 1000;

/** One open view. It holds only the chat's latest events, so that a long chat costs what a short one does. */
export class Connection {
  private shown?: { chat: ChatFile; from: number; to: number };
  /** What the view has of the reply that is arriving. */
  private reply = { text: "", reasoning: "" };
  private wantsEarlier = false;
  private isReady = false;
  /** Messages wait here until the page has had its first update: before that, nothing in it listens. */
  private readonly waiting: HostMessage[] = [];

  constructor(private readonly webview: vscode.Webview) {}

  /** `first` goes ahead of whatever has been waiting. */
  ready(first: HostMessage): void {
    this.waiting.unshift(first);
    this.isReady = true;
    this.shown = undefined;
  }

  showEarlier(): void {
    this.wantsEarlier = true;
  }

  post(message: HostMessage): void {
    if (this.shown) void this.webview.postMessage(message);
    else this.waiting.push(message);
  }

  update(chat: ChatFile, state: ViewState): void {
    if (!this.isReady) return;
    const { events } = chat;
    const { shown, wantsEarlier } = this;
    const isOvergrown =
      shown && shown.to - shown.from > MAX_EVENTS && events.slice(shown.to).some(({ type }) => type === "task");
    const kept = shown?.chat === chat && !isOvergrown ? shown : undefined;
    const from = kept && !wantsEarlier ? kept.to : pageStart(events, kept?.from ?? events.length, PAGE_EVENTS);
    const replace = !kept || wantsEarlier;
    this.shown = { chat, from: replace ? from : kept.from, to: events.length };
    this.wantsEarlier = false;
    const { text, reasoning } = state.live;
    const continuesReply = !replace && text.startsWith(this.reply.text) && reasoning.startsWith(this.reply.reasoning);
    const added = { text: text.slice(this.reply.text.length), reasoning: reasoning.slice(this.reply.reasoning.length) };
    this.reply = { text, reasoning };
    this.post({
      type: "update",
      from,
      events: events.slice(from).map(slim),
      replace,
      chatId: chat.id,
      state: continuesReply ? { ...state, live: { ...state.live, ...added } } : state,
      continuesReply,
    });
    for (const message of this.waiting.splice(0)) this.post(message);
  }
}
