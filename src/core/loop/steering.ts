import { screenMessage } from "../call/hooks/messages";
import type { Task } from "./task";

/** Adds what the user has said since the task began, or since the last call. True if there was anything. */
export async function addSteering(task: Task): Promise<boolean> {
  const messages = await task.takeSteering();
  for (const written of messages) {
    const { message, events } = await screenMessage(task, written, false);
    for (const event of [{ type: "steer" as const, ...message }, ...events]) task.chat.add(event);
  }
  return messages.length > 0;
}
