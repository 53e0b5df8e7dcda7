/** Starts core's loop on what the editor offers. It loads with the first task, and the tools and rules with it. */

import { makeRoom } from "../core/ask/ask";
import { windowOf } from "../core/ask/window";
import type { TaskResult, UserMessage } from "../core/events";
import { t } from "../core/l10n";
import { beginTask, withContext } from "../core/loop/begin";
import { type Click, carryOut } from "../core/loop/clicks";
import { runTask } from "../core/loop/loop";
import { recover } from "../core/loop/recovery";
import { endOf } from "../core/loop/report";
import type { Ending, Task } from "../core/task";
import { messageOf } from "../core/util";
import { buildTask, type Controls, type Services } from "./task-builder";

export class TaskRunner {
  constructor(
    private readonly services: Services,
    private readonly warn: (text: string) => void,
  ) {}

  async run(message: UserMessage, controls: Controls, steering: UserMessage[], click?: Click): Promise<TaskResult> {
    const chat = this.services.chats.current;
    chat.save();
    const begun = await this.begin(message, controls, steering).catch(
      (error): Ending => ({ status: "error", answer: messageOf(error), remedy: "openSettings" }),
    );
    if ("status" in begun) {
      recover(chat);
      chat.add({ type: "task", mode: controls.mode, ...message, attachments: [] });
    }
    const end =
      "status" in begun ? endOf(chat.events, begun) : await runTask(begun, click && ((task) => carryOut(task, click)));
    if ("status" in begun) chat.add(end);
    const { status, answer, turns, requests, report } = end;
    return { status, answer, turns, requests, report };
  }

  async compact(controls: Controls): Promise<undefined> {
    const built = await buildTask(this.services, controls);
    if ("status" in built) this.warn(built.answer);
    else if (built.task.chat.events.some(({ type }) => type === "reply")) {
      const ending = await makeRoom(built.task, await windowOf(built.task), true);
      if (ending && ending.status !== "cancelled") this.warn(ending.answer);
    } else this.warn(t("There is nothing to compact yet."));
  }

  private async begin(message: UserMessage, controls: Controls, steering: UserMessage[]): Promise<Task | Ending> {
    const built = await buildTask(this.services, controls);
    if ("status" in built) return built;
    const { warnings, folders } = built;
    const takeSteering = (): Promise<UserMessage[]> =>
      Promise.all(
        steering.splice(0).map((each) => withContext(built.task, each, { folders, opensTask: false, warn: this.warn })),
      );
    const task = { ...built.task, takeSteering };
    await beginTask(task, message, { folders, warn: (text) => warnings.push(text) });
    for (const text of warnings) this.warn(text);
    return task;
  }
}
