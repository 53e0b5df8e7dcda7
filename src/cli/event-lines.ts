/** `--events`: the chat on stdout, one JSON object a line. */
import type { Agent } from "../agent/agent";
import type { ChatEvent, TaskResult } from "../core/log/events";
import { endAt } from "../core/log/queries";
import { resultOf } from "../core/views/usage";

export class EventLines {
  /** It is held back, since what a stopped task changed is known only later, and the last line must have it all. */
  private end?: { agent: Agent; index: number; result: TaskResult };

  add(event: ChatEvent, agent: Agent): void {
    if (event.type === "task") this.flush();
    if (event.type === "end") {
      this.flush();
      this.end = { agent, index: agent.chat.events.length - 1, result: resultOf(agent.chat, event) };
    } else if (event.type !== "survey") print(event);
  }

  flush(): void {
    const { end } = this;
    this.end = undefined;
    if (end) print({ ...end.result, ...endAt(end.agent.chat.events, end.index) });
  }
}

function print(value: object): void {
  process.stdout.write(`${JSON.stringify(value)}\n`);
}
