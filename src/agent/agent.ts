import * as vscode from "vscode";
import type { Mode, TaskResult, UserMessage } from "../core/events";
import { t } from "../core/l10n";
import type { Click } from "../core/loop/clicks";
import type { Controls, Services } from "./task-builder";
import type { TaskRunner } from "./task-runner";

interface Running {
  mode: Mode;
  stop: AbortController;
  /** Messages that the task has not yet taken. */
  steering: UserMessage[];
  ended: Promise<TaskResult | undefined>;
}

/** Does one thing at a time in the current chat. */
export class Agent {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;
  private running?: Running;

  constructor(private readonly services: Services) {}

  /** Undefined while idle. */
  get runningMode(): Mode | undefined {
    return this.running?.mode;
  }

  /** Starts a task, or steers the one that is running. Resolves when the task that took the message ends. */
  async send(message: UserMessage, mode: Mode): Promise<TaskResult> {
    const { running } = this;
    if (!running)
      return this.occupy(mode, async (controls, steering) => (await this.runner()).run(message, controls, steering));
    // A read-only message must not be acted on by a task that may write.
    const joins = !running.stop.signal.aborted && (mode === "agent" || running.mode === "readOnly");
    if (joins) running.steering.push(message);
    const result = await running.ended;
    if (!result || !joins) return this.send(message, mode);
    if (!running.steering.includes(message)) return result;
    if (!running.stop.signal.aborted) return this.send(message, mode);
    this.warn(t("The task was stopped before this message was sent: {0}", message.text));
    return result;
  }

  /** Carries out a click in the chat, as a task that needs no request. `text` says in the chat what was clicked. */
  async click(text: string, click: Click): Promise<TaskResult> {
    if (this.running) throw new Error(t("Wait for the task to end, or stop it."));
    const message = { text, attachments: [], images: [] };
    return this.occupy("agent", async (controls) => (await this.runner()).run(message, controls, [], click));
  }

  /** A message that is sent meanwhile runs in `mode`. */
  async compact(mode: Mode): Promise<void> {
    if (this.running) throw new Error(t("Wait for the task to end, or stop it."));
    await this.occupy(mode, async (controls) => (await this.runner()).compact(controls));
  }

  async stop(): Promise<void> {
    while (this.running) {
      this.running.stop.abort();
      await this.running.ended;
    }
  }

  dispose(): void {
    this.running?.stop.abort();
  }

  private occupy<Result extends TaskResult | undefined>(
    mode: Mode,
    work: (controls: Controls, steering: UserMessage[]) => Promise<Result>,
  ): Promise<Result> {
    const [stop, release] = [new AbortController(), new AbortController()];
    const steering: UserMessage[] = [];
    const result = work({ mode, signal: stop.signal, released: release.signal }, steering).finally(() => {
      release.abort();
      this.setRunning(undefined);
    });
    this.setRunning({ mode, stop, steering, ended: result.catch(() => undefined) });
    return result;
  }

  private async runner(): Promise<TaskRunner> {
    const { TaskRunner } = await import("./task-runner");
    return new TaskRunner(this.services, (text) => this.warn(text));
  }

  private warn(text: string): void {
    this.services.chats.current.add({ type: "notice", level: "warning", text });
  }

  private setRunning(running: Running | undefined): void {
    this.running = running;
    this.services.live.waiting(running ? t("Starting") : "");
    void vscode.commands.executeCommand("setContext", "myagent.running", running !== undefined);
    this.changed.fire();
  }
}
