import path from "node:path";
import { mentionsIn } from "../core/context/attachments";
import { t } from "../core/l10n";
import {
  type ChatEvent,
  MODES,
  type Mode,
  type TaskResult,
  type UserMessage,
  type WaitingMessage,
} from "../core/log/events";
import { lastOwnTask } from "../core/log/queries";
import type { Click } from "../core/loop/clicks";
import { recover } from "../core/loop/recovery";
import { messageOf, unlessAborted } from "../core/util";
import { ACTIVE_FILE } from "../core/views/transcript";
import { WorkerInterpreter } from "../system/interpreter/interpreter";
import type { ChatFile } from "../system/store/chat-file";
import { OutputFiles } from "../system/store/outputs";
import { readWaiting, writeWaiting } from "../system/store/waiting-file";
import { Live } from "./live";
import { PartialReply } from "./partial-reply";
import type { Services } from "./services";
import type { Controls } from "./task-builder";

interface Running {
  mode: Mode;
  stop: AbortController;
  /** Undefined when the work was not a task. */
  ended: Promise<TaskResult | undefined>;
}

interface Queued extends WaitingMessage {
  /** The running task may take it before its next turn. Otherwise it waits to become a task of its own. */
  steers: boolean;
}

/** The loop, with its tools and rules, is loaded with the first task, so that it costs a host's start nothing. */
const runner = (): Promise<typeof import("./task-runner")> => import("./task-runner");

function bringsContext({ text, images, attachments }: UserMessage): boolean {
  return images.length > 0 || mentionsIn(text).length > 0 || attachments.some(({ label }) => label !== ACTIVE_FILE);
}

/** Works in one chat, on one thing at a time. */
export class Agent {
  readonly live: Live;
  readonly interpreter: WorkerInterpreter;
  private readonly partialReply: PartialReply;
  private readonly queue = new Set<Queued>();
  private running?: Running;
  /** Messages that have left the queue, and whose event is yet to come. */
  private readonly beingRecorded: WaitingMessage[] = [];
  private upkeep?: Promise<unknown>;
  private deliverAnswer?: (text: string) => void;
  private chosenMode: Mode;
  private holds = 0;
  private isDisposed = false;

  /** `onChange` is called whenever the mode, the queue or `live` has changed. */
  constructor(
    readonly services: Services,
    readonly chat: ChatFile,
    private readonly onChange: () => void,
  ) {
    this.chosenMode = lastOwnTask(chat.events)?.mode ?? "agent";
    this.live = new Live(() => {
      if (!this.isDisposed) this.partialReply.onChange();
      onChange();
    });
    this.partialReply = new PartialReply(chat, this.live, services.host.redact);
    this.interpreter = new WorkerInterpreter(path.join(services.host.paths.install, "dist/interpreter"));
  }

  /** The mode of the next task. */
  get mode(): Mode {
    return this.chosenMode;
  }

  /** Undefined while nothing runs. */
  get runningMode(): Mode | undefined {
    return this.running?.mode;
  }

  get isBusy(): boolean {
    return this.running !== undefined || this.queue.size > 0;
  }

  /** False while closing it would cut work short, or lose events that the disk has refused. */
  get canClose(): boolean {
    return !this.isBusy && !this.upkeep && !this.holds && this.chat.isSaved;
  }

  /** Messages that were sent during a task and are not yet in the chat. */
  get queued(): string[] {
    return [...this.queue].map(({ message }) => message.text);
  }

  /** Keeps the chat from being closed, until the function that this returns is called. */
  hold(): () => void {
    this.holds++;
    return () => {
      this.holds--;
      this.onChange();
    };
  }

  setMode(mode: Mode): void {
    this.chosenMode = mode;
    this.onChange();
  }

  /**
   * Starts a task, or steers the one that is running. Resolves when the task that took the message ends.
   * It answers the model's open question only if it was written for that: typed, while the question was there.
   */
  async send(
    message: UserMessage,
    mode: Mode = this.runningMode ?? this.mode,
    mayAnswer = !message.isAside,
  ): Promise<TaskResult> {
    const entry: Queued = { message, mode, steers: false };
    while (this.running) {
      const { running } = this;
      // A message must not be acted on by a task that may do more than its own mode allows.
      entry.steers = !running.stop.signal.aborted && MODES.indexOf(mode) >= MODES.indexOf(running.mode);
      // An answer that brings files or images joins the next turn as well, since a result holds only its words.
      const isOnlyAnswer = mayAnswer && entry.steers && this.answer(message.text) && !bringsContext(message);
      if (!isOnlyAnswer) this.queue.add(entry);
      this.saveWaiting();
      this.onChange();
      const result = await running.ended;
      if (!result || !entry.steers) continue;
      if (!this.queue.has(entry)) return result;
      if (!running.stop.signal.aborted) continue;
      this.reportUnsent(t("The task was stopped before this message was sent: {0}", message.text), entry);
      this.queue.delete(entry);
      this.saveWaiting();
      this.onChange();
      return result;
    }
    this.queue.delete(entry);
    this.chat.save();
    this.beingRecorded.push(entry);
    this.saveWaiting();
    return this.start(mode, async (controls) => (await runner()).runMessage(this, controls, message));
  }

  /** Carries out a click in the chat, as a task that needs no request. `text` says in the chat what was clicked. */
  async click(text: string, click: Click): Promise<TaskResult> {
    const message = { text, attachments: [], images: [], takesUp: click.kind === "check" || undefined };
    return this.start(this.mode === "auto" ? "auto" : "agent", async (controls) =>
      (await runner()).runMessage(this, controls, message, click),
    );
  }

  /** Resolves to the user's next `answer` or message. */
  async waitForAnswer(signal: AbortSignal): Promise<string | undefined> {
    const answered = new Promise<string>((resolve) => {
      this.deliverAnswer = resolve;
    });
    const answer = await unlessAborted(answered, signal);
    this.deliverAnswer = undefined;
    return answer;
  }

  /** Answers the model's question. False if none is open. */
  answer(text: string): boolean {
    const deliver = this.deliverAnswer;
    this.deliverAnswer = undefined;
    deliver?.(text);
    return deliver !== undefined;
  }

  async compact(): Promise<void> {
    await this.start(this.mode, async (controls) => (await runner()).compactChat(this, controls));
  }

  /** Also stops what was queued behind the running task. */
  async stop(): Promise<void> {
    while (this.running) {
      this.running.stop.abort();
      await this.running.ended;
    }
  }

  /** Runs work that is no task, such as a revert, after any other such work and before the next task. */
  keepUp<Value>(work: () => Promise<Value>): Promise<Value> {
    const result = (this.upkeep ?? Promise.resolve()).then(work);
    const upkeep = result
      .catch(() => {})
      .then(() => {
        if (this.upkeep === upkeep) this.upkeep = undefined;
        this.onChange();
      });
    this.upkeep = upkeep;
    return result;
  }

  /** Resolves once all that the chat's ended tasks changed is known. */
  async settled(): Promise<void> {
    await this.upkeep;
  }

  /** Whether a crash or a reload left anything open. So does a task that is running in another window. */
  get wasInterrupted(): boolean {
    const { chat, services } = this;
    const isUnfinished = chat.events.findLast(({ type }) => type === "task" || type === "end")?.type === "task";
    return isUnfinished || services.snapshots.journals.has(chat.id) || readWaiting(chat.folder).length > 0;
  }

  /** Closes what was left open. Nothing is run or sent again. */
  recover(): void {
    // First, so that the events below do not make the chat look idle.
    this.closeJournal();
    this.partialReply.recover();
    recover(this.chat);
    for (const waiting of readWaiting(this.chat.folder))
      this.reportUnsent(t("The window closed before this message was sent: {0}", waiting.message.text), waiting);
    this.saveWaiting();
  }

  /** For each event of this agent's chat. */
  onEvent({ type }: ChatEvent): void {
    if ((type === "task" || type === "steer") && this.beingRecorded.shift()) this.saveWaiting();
  }

  warn(text: string): void {
    this.chat.add({ type: "notice", level: "warning", text });
  }

  outputs(): OutputFiles {
    return new OutputFiles(path.join(this.chat.folder, "outputs"), this.services.host.redact);
  }

  /** The chat closes first, so that a closing window records nothing more. */
  dispose(): void {
    this.isDisposed = true;
    this.partialReply.save();
    this.chat.close();
    this.running?.stop.abort();
    this.interpreter.dispose();
  }

  private start<Result extends TaskResult | undefined>(
    mode: Mode,
    work: (controls: Controls) => Promise<Result>,
  ): Promise<Result> {
    if (this.running) throw new Error(t("Wait for the task to end, or stop it."));
    const [stop, over] = [new AbortController(), new AbortController()];
    const controls = { mode, signal: stop.signal, over: over.signal, takeSteering: () => this.takeSteering() };
    const started = this.upkeep ? unlessAborted(this.upkeep, stop.signal).then(() => work(controls)) : work(controls);
    const result = started.finally(() => {
      over.abort();
      // Only a task that failed outright leaves any.
      for (const waiting of this.beingRecorded.splice(0))
        this.reportUnsent(t("The task was stopped before this message was sent: {0}", waiting.message.text), waiting);
      this.saveWaiting();
      this.closeJournal();
      this.running = undefined;
      this.live.show(undefined);
    });
    this.running = { mode, stop, ended: result.catch(() => undefined) };
    this.live.show({ is: "starting" });
    return result;
  }

  private takeSteering(): UserMessage[] {
    const taken = [...this.queue].filter(({ steers }) => steers);
    for (const entry of taken) this.queue.delete(entry);
    this.beingRecorded.push(...taken);
    return taken.map(({ message }) => message);
  }

  private saveWaiting(): void {
    const messages = [...this.beingRecorded, ...this.queue].map(({ message, mode }) => ({ message, mode }));
    if (!this.isDisposed && this.chat.isSaved) writeWaiting(this.chat.folder, messages, this.services.host.redact);
  }

  private reportUnsent(text: string, { message, mode }: WaitingMessage): void {
    this.chat.add({ type: "notice", level: "warning", text, unsent: { message, mode } });
  }

  /** The journal goes once the chat has all that it holds. */
  private closeJournal(): void {
    const { chat } = this;
    const { journals } = this.services.snapshots;
    if (this.isDisposed || !journals.has(chat.id)) return;
    const last = chat.events.findLast(({ type }) => type === "task" || type === "end");
    if (last?.type === "end" && !last.isUnsurveyed && chat.isSaved && !this.upkeep) journals.remove(chat.id);
    else
      this.keepUp(async () => (await import("./late-survey")).surveyLate(this)).catch((error) =>
        this.warn(t("What the task's commands changed could not be worked out: {0}", messageOf(error))),
      );
  }
}
