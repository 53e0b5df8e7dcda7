/** Turns what the user types, anywhere, into a task or a command. */
import * as vscode from "vscode";
import * as z from "zod";
import type { Agent } from "../../agent/agent";
import type { Chats } from "../../agent/chats";
import { lastOfType, type Mode, type Remedy, type TaskResult } from "../../core/events";
import { t } from "../../core/l10n";
import { writeSettings } from "../settings";
import type { EditorContext } from "./editor-context";

const text = z.string().regex(/\S/);
const taskArgument = z.union([
  text.transform((task) => ({ task, mode: undefined })),
  z.object({ task: text, mode: z.enum(["agent", "readOnly"]).optional() }),
]);

const SLASH_COMMANDS = new Map([
  ["/new", "newChat"],
  ["/summary", "showSummary"],
  ["/compact", "compact"],
]);

export class Composer {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;
  /** The sidebar's switch. */
  mode: Mode = "agent";
  /** Messages for the running task, each with the length that the chat had when it was sent. */
  private readonly waiting = new Set<{ text: string; since: number }>();

  constructor(
    private readonly agent: Agent,
    private readonly chats: Chats,
    private readonly context: EditorContext,
  ) {}

  /** Messages that were sent during a task and are not yet in the chat. */
  get queued(): string[] {
    const { events } = this.chats.current;
    // A message that invokes a skill has grown by a line.
    const isTaken = ({ text, since }: { text: string; since: number }): boolean =>
      events
        .slice(since)
        .some((event) => (event.type === "steer" || event.type === "task") && event.text.startsWith(text));
    return [...this.waiting].filter((each) => !isTaken(each)).map(({ text }) => text);
  }

  setMode(mode: Mode): void {
    this.mode = mode;
    this.changed.fire();
  }

  /** The Run Task command. */
  async runTask(given: unknown, reveal: () => void): Promise<TaskResult | undefined> {
    const asked =
      given ??
      (
        await vscode.window.showInputBox({
          title: "MyAgent",
          prompt: t("What should MyAgent do?"),
          ignoreFocusOut: true,
        })
      )?.trim();
    if (given === undefined && !asked) return undefined;
    const parsed = taskArgument.safeParse(asked);
    if (!parsed.success)
      throw new Error('myagent.runTask takes a task as a string, or { task, mode?: "agent" | "readOnly" }.');
    reveal();
    return this.send(parsed.data.task, [], parsed.data.mode ?? this.mode);
  }

  /** From a chat view. `replaces` is the earlier message that this is an edit of. */
  async submit(message: string, images: string[], replaces?: number): Promise<unknown> {
    const command = SLASH_COMMANDS.get(message.trim());
    if (command) return vscode.commands.executeCommand(`myagent.${command}`);
    if (replaces !== undefined) {
      await this.agent.stop();
      this.chats.branchAt(replaces);
    }
    return this.send(message, images, this.agent.runningMode ?? this.mode);
  }

  carryOutPlan(): Promise<TaskResult> {
    this.setMode("agent");
    return this.agent.send(
      { text: t("Read-only mode is off. Carry out the plan."), attachments: [], images: [] },
      "agent",
    );
  }

  async apply(remedy: Remedy): Promise<unknown> {
    const run = vscode.commands.executeCommand;
    if (remedy === "setApiKey") return run("myagent.setApiKey");
    if (remedy === "setUp") return run("myagent.setUpModel");
    if (remedy === "openFolder") return run("vscode.openFolder");
    if (remedy === "openSettings") return run("workbench.action.openSettings", "@ext:myagent.myagent");
    if (remedy === "useCodeActions") await writeSettings({ actions: "code" });
    if (remedy === "useTextActions") await writeSettings({ actions: "auto" });
    // A task that never reached the model is sent again, with all that it names.
    const { events } = this.chats.current;
    const task = lastOfType(events, "task");
    const mode = task?.mode === "readOnly" ? "readOnly" : this.mode;
    const end = lastOfType(events, "end");
    if (task && !end?.requests && end?.status !== "done") return this.send(task.text, task.images, mode);
    return this.agent.send({ text: t("Continue."), attachments: [], images: [] }, mode);
  }

  private async send(message: string, images: string[], mode: Mode): Promise<TaskResult> {
    const entry = { text: message, since: this.chats.current.events.length };
    if (this.agent.runningMode) this.waiting.add(entry);
    this.changed.fire();
    try {
      return await this.agent.send({ text: message, images, attachments: this.context.attachmentsFor(message) }, mode);
    } finally {
      this.waiting.delete(entry);
      this.changed.fire();
    }
  }
}
