import { type ActionsKind, type ChatEvent, lastOfType } from "../log/events";
import type { Tool } from "../tools/tool";
import type { Actions } from "./actions";
import { codeActions } from "./code";
import type { ProtocolContext } from "./context";
import { textActions } from "./text";
import { toolActions } from "./tools";

export const ACTIONS: Record<ActionsKind, Actions> = { tools: toolActions, text: textActions, code: codeActions };

/** The way of acting that the chat's latest setup describes to the model. */
export function actionsOf(events: readonly ChatEvent[]): Actions {
  return ACTIONS[lastOfType(events, "setup")?.actions ?? "tools"];
}

/** Every tool that a call may name, hidden ones included. */
export function toolsOf({ tools, chat }: Pick<ProtocolContext, "tools" | "chat">): Tool[] {
  return [...tools, ...actionsOf(chat.events).tools];
}
