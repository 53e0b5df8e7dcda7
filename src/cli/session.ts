/** What the user does in one run: a request, or a conversation. Methods that give a number give the exit status. */
import type { Agent } from "../agent/agent";
import type { Chats } from "../agent/chats";
import { PathFinder, skillsIn } from "../agent/offers";
import type { Skill } from "../core/context/skills";
import { t } from "../core/l10n";
import type { TaskResult, UserMessage } from "../core/log/events";
import { currentTask, ofType } from "../core/log/queries";
import type { Settings } from "../core/settings/settings";
import { messageOf } from "../core/util";
import { DiskWorkspace } from "../system/files/workspace";
import { commandIn, commandsWith } from "./commands/index";
import type { EventLines } from "./event-lines";
import type { Screen } from "./interface/screen";
import { EXIT, type Options } from "./options";
import type { Printer } from "./printer";
import type { Terminal } from "./terminal";

const HISTORY_LENGTH = 100;
const LEAVES = /^\/?(exit|quit)$/i;

export interface SessionParts {
  chats: Chats;
  terminal: Terminal;
  printer: Printer;
  eventLines?: EventLines;
  options: Options;
  /** Aborts when the user wants to leave. */
  quit: AbortController;
  settings(): Settings;
  /** For the rest of this run. */
  switchModel(choice: Pick<Options, "model" | "profile" | "reasoning">): Promise<void>;
}

const typed = (text: string): UserMessage => ({ text, attachments: [], images: [] });

export class Session {
  agent: Agent;
  /** What was typed during a task. A message that the task did not take goes on as a task of its own. */
  private readonly steering: Promise<TaskResult | undefined>[] = [];

  constructor(readonly parts: SessionParts) {
    const { chats, terminal, options, quit } = parts;
    this.agent = chats.create();
    this.agent.setMode(options.mode ?? this.agent.mode);
    quit.signal.addEventListener("abort", () => this.stopTask());
    terminal.listener = {
      onLine: (text) => this.steer(text),
      onStop: () => this.stopTask(),
      onLeave: () => quit.abort(),
    };
  }

  get workspace(): DiskWorkspace {
    return new DiskWorkspace(this.agent.services.host.folders(), undefined);
  }

  async runOnce(message: UserMessage): Promise<number> {
    return this.handle(message, false);
  }

  async converse(first?: UserMessage): Promise<number> {
    const { terminal, quit } = this.parts;
    const isPerson = terminal.canAsk;
    if (isPerson) terminal.line(t("Type a request. @ names a file, and /help lists the commands and keys."), "dim");
    if (first && isPerson) terminal.showMessage(first.text);
    let status = first ? await this.handle(first, true) : EXIT.done;
    while (!quit.signal.aborted) {
      const line = (await terminal.nextLine(quit.signal))?.trim();
      if (line === undefined || LEAVES.test(line)) break;
      if (line) status = await this.handle(typed(line), true);
    }
    if (isPerson && ofType(this.agent.chat.events, "task").length)
      terminal.line(t("To go on with this chat: {0}", "myagent -c"), "dim");
    if (quit.signal.aborted) return EXIT.stopped;
    return isPerson ? EXIT.done : status;
  }

  /** Goes on in a stored chat, or without `id` in a new one. */
  async open(id: string | undefined, isShown = true): Promise<void> {
    const { chats, printer, terminal, options } = this.parts;
    const last = this.agent;
    await last.settled();
    this.agent = id ? chats.open(id) : chats.create();
    if (last.canClose && last !== this.agent) chats.close(last);
    if (id && isShown && terminal.canAsk) printer.replay(this.agent.chat.events);
    await this.agent.settled();
    // A stored chat stays read-only, but Auto holds only where the user has chosen it for this run.
    const staysReadOnly = id && this.agent.mode === "readOnly" && !options.mode;
    this.agent.setMode(staysReadOnly ? "readOnly" : last.mode);
  }

  /** Waits for a task, and for those that the user adds while it runs. */
  async finish(work: Promise<TaskResult | undefined>): Promise<number> {
    const { options, eventLines } = this.parts;
    let last: TaskResult | undefined;
    for (let next: typeof work | undefined = work; next; next = this.steering.shift()) {
      const result = await next;
      if (result && result !== last && options.json) process.stdout.write(`${JSON.stringify(result)}\n`);
      last = result ?? last;
    }
    if (eventLines) await this.agent.settled();
    eventLines?.flush();
    if (!last) return EXIT.done;
    if (last.status === "cancelled") return EXIT.stopped;
    const hadNobodyToAsk = ofType(currentTask(this.agent.chat.events), "result").some(({ isUnasked }) => isUnasked);
    return last.status === "done" && last.report.task !== "failed" && !hadNobodyToAsk ? EXIT.done : EXIT.notDone;
  }

  skills(): Promise<Skill[]> {
    return skillsIn(this.workspace, this.parts.settings().protectedPaths, this.agent.services.host.paths.userHome);
  }

  /** The input's history is this folder's stored messages, so it needs no file of its own. */
  async offerTo(screen: Screen | undefined): Promise<void> {
    if (!screen) return;
    const finder = new PathFinder(() => this.workspace);
    // Before the chats are read, which can take longer than the user does to type a /.
    screen.offer({
      commands: async () => commandsWith(await this.skills()),
      paths: (wanted: string) => finder.matching(wanted, this.parts.settings().protectedPaths),
    });
    const history = (await this.parts.chats.list()).toReversed().flatMap(({ messages }) => messages);
    screen.remember(history.slice(-HISTORY_LENGTH));
  }

  decline(reason: string, status = EXIT.notDone): number {
    this.parts.terminal.line(reason, "yellow");
    return status;
  }

  private async handle(message: UserMessage, takesBareWords: boolean): Promise<number> {
    try {
      const found = await commandIn(message.text, takesBareWords, () => this.skills());
      if (found && !found.command)
        return this.decline(t("There is no command {0}. /help lists them.", found.name), EXIT.badInput);
      if (found?.command) return (await found.command.run(this, found.rest)) ?? EXIT.done;
      return await this.finish(this.agent.send(message));
    } catch (error) {
      return this.decline(messageOf(error));
    }
  }

  private steer(text: string): boolean {
    if (!this.agent.isBusy) return false;
    if (LEAVES.test(text.trim())) this.parts.quit.abort();
    else if (text.trim())
      this.steering.push(this.joinTask(text.trim()).catch((error) => void this.decline(messageOf(error))));
    return true;
  }

  private async joinTask(text: string): Promise<TaskResult | undefined> {
    const found = await commandIn(text, true, () => this.skills());
    if (!found) return this.agent.send(typed(text));
    if (!found.command) throw new Error(t("There is no command {0}. /help lists them.", found.name));
    if (!found.command.isHarmless) throw new Error(`${found.name}: ${t("Wait for the task to end, or stop it.")}`);
    await found.command.run(this, found.rest);
    return undefined;
  }

  /** False if nothing was running. */
  private stopTask(): boolean {
    void this.agent.stop();
    return this.agent.isBusy;
  }
}
