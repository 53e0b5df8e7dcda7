/** The messages that a chat has been given and has not yet recorded, kept so that a reload does not lose them. */
import path from "node:path";
import type { WaitingMessage } from "../../core/log/events";
import { readVersioned, writeVersioned } from "./versioned-file";

const fileIn = (chatFolder: string): string => path.join(chatFolder, "waiting.json");

export function readWaiting(chatFolder: string): WaitingMessage[] {
  return readVersioned<{ messages: WaitingMessage[] }>(fileIn(chatFolder))?.messages ?? [];
}

export function writeWaiting(chatFolder: string, messages: WaitingMessage[], redact: (text: string) => string): void {
  writeVersioned(fileIn(chatFolder), messages.length ? { messages } : undefined, redact);
}
