/** The calls that wait for the user. Each is a card in the chat and, by default, a dialog too. The first answer counts. */
import * as vscode from "vscode";
import type { Answer, Question } from "../core/ports/user";
import { sleep, unlessAborted } from "../core/util";
import type { ApprovalCard } from "../core/views/protocol";
import { cardOf } from "../core/views/question";
import { askInModal } from "./dialogs";
import { setting } from "./settings";
import type { Typing } from "./typing";

/** The second half of a double click must not land on the next dialog. */
const BETWEEN_DIALOGS_MS = 500;

interface Waiting {
  card: ApprovalCard;
  /** The asking chat's title, while another is on screen. */
  otherChat(): string | undefined;
  resolve(answer: Answer): void;
  /** The user has begun to answer on the card, where a dialog would offer what they are changing. */
  isOnCard?: boolean;
}

export class Approvals {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;
  private readonly waiting = new Map<number, Waiting>();
  private count = 0;
  private lastDialog: Promise<unknown> = Promise.resolve();
  private closedAt = 0;

  constructor(
    private readonly typing: Typing,
    private readonly revealChat: () => void,
  ) {}

  get cards(): ApprovalCard[] {
    return [...this.waiting.values()].map(({ card, otherChat }) => ({
      ...card,
      otherChat: otherChat(),
      offersChatOnly: card.mayAskInChatOnly && setting("commandApproval") !== "chat",
    }));
  }

  async ask(question: Question, signal: AbortSignal, otherChat: Waiting["otherChat"]): Promise<Answer> {
    const { promise, resolve } = Promise.withResolvers<Answer>();
    const waiting = { card: cardOf(question, ++this.count), otherChat, resolve };
    const over = new AbortController();
    this.waiting.set(waiting.card.id, waiting);
    this.changed.fire();
    this.lastDialog = this.lastDialog.then(() => this.showDialog(waiting, over.signal)).catch(() => {});
    const answer = await unlessAborted(promise, signal);
    over.abort();
    this.waiting.delete(waiting.card.id);
    this.changed.fire();
    return answer ?? "cancel";
  }

  /** An answer to a question that is gone does nothing. */
  answer(id: number, answer: Answer): void {
    this.waiting.get(id)?.resolve(answer);
  }

  leaveToCard(id: number): void {
    const waiting = this.waiting.get(id);
    if (waiting) waiting.isOnCard = true;
  }

  private async showDialog(waiting: Waiting, over: AbortSignal): Promise<void> {
    const { card, otherChat, resolve } = waiting;
    const isWanted = (): boolean =>
      !over.aborted && !waiting.isOnCard && !(card.mayAskInChatOnly && setting("commandApproval") === "chat");
    const gap = this.closedAt + BETWEEN_DIALOGS_MS - Date.now();
    if (gap > 0 && isWanted()) await sleep(gap, over);
    if (isWanted()) await this.typing.pause(over);
    if (!isWanted()) return;
    const answer = await askInModal({ ...card, otherChat: otherChat() });
    this.closedAt = Date.now();
    if (answer) resolve(answer);
    else this.revealChat();
  }
}
