import path from "node:path";
import type { Mode, TaskResult, UserMessage } from "../core/events";
import { t } from "../core/l10n";
import type { Click } from "../core/loop/clicks";
import { WorkerInterpreter } from "../system/interpreter/interpreter";
import type { ChatFile } from "../system/store/chat-file";
import { OutputFiles } from "../system/store/outputs";
import { Live } from "./live";
import type { Services } from "./services";
import type { Controls } from "./task-builder";

interface Running {
  mode: Mode;
  stop: AbortController;
  /** Undefined when the work was not a task. */
  ended: Promise<TaskResult | undefined>;
}

interface Queued {
  message: UserMessage;
  /** The running task may take it before its next turn. Otherwise it waits to become a task of its own. */
  steers: boolean;
}

/** The loop, with its tools and rules, is loaded with the first task, so that it costs a host's start nothing. */
const runner = (): Promise<typeof import("./task-runner")> => import("./task-runner");

/** Works in one chat, on one thing at a time. */
export class Agent {
  readonly live: Live;
  readonly interpreter: WorkerInterpreter;
  private readonly queue = new Set<Queued>();
  private running?: Running;
  private chosenMode: Mode = "agent";

  /** `onChange` is called whenever the mode, the queue or `live` has changed. */
  constructor(
    readonly services: Services,
    readonly chat: ChatFile,
    private readonly onChange: () => void,
  ) {
    this.live = new Live(onChange);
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

  /** Messages that were sent during a task and are not yet in the chat. */
  get queued(): string[] {
    return [...this.queue].map(({ message }) => message.text);
  }

  setMode(mode: Mode): void {
    this.chosenMode = mode;
    this.onChange();
  }

  /** Starts a task, or steers the one that is running. Resolves when the task that took the message ends. */
  async send(message: UserMessage, mode: Mode = this.runningMode ?? this.mode): Promise<TaskResult> {
    const entry: Queued = { message, steers: false };
    while (this.running) {
      const { running } = this;
      // A read-only message must not be acted on by a task that may write.
      entry.steers = !running.stop.signal.aborted && (mode === "agent" || running.mode === "readOnly");
      this.queue.add(entry);
      this.onChange();
      const result = await running.ended;
      if (!result || !entry.steers) continue;
      if (!this.queue.has(entry)) return result;
      if (!running.stop.signal.aborted) continue;
      this.warn(t("The task was stopped before this message was sent: {0}", message.text));
      this.queue.delete(entry);
      this.onChange();
      return result;
    }
    this.queue.delete(entry);
    return this.start(mode, async (controls) => (await runner()).runMessage(this, controls, message));
  }

  /** Carries out a click in the chat, as a task that needs no request. `text` says in the chat what was clicked. */
  async click(text: string, click: Click): Promise<TaskResult> {
    const message = { text, attachments: [], images: [] };
    return this.start("agent", async (controls) => (await runner()).runMessage(this, controls, message, click));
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

  warn(text: string): void {
    this.chat.add({ type: "notice", level: "warning", text });
  }

  outputs(): OutputFiles {
    return new OutputFiles(path.join(this.chat.folder, "outputs"), this.services.host.redact);
  }

  /** The chat closes first, so that a closing window records nothing more. */
  dispose(): void {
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
    const result = work(controls).finally(() => {
      over.abort();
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
    return taken.map(({ message }) => message);
  }
}
