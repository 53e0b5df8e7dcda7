import type { ActionsKind, ChatEvent } from "../log/events";
import { lastOfType } from "../log/queries";
import type { Tool } from "../tools/tool";
import { codeProtocol } from "./code";
import type { ProtocolContext } from "./context";
import type { Protocol } from "./protocol";
import { textProtocol } from "./text";
import { toolProtocol } from "./tools";

export const PROTOCOLS: Record<ActionsKind, Protocol> = { tools: toolProtocol, text: textProtocol, code: codeProtocol };

/** The way of acting that the chat's latest setup describes to the model. */
export function protocolOf(events: readonly ChatEvent[]): Protocol {
  return PROTOCOLS[lastOfType(events, "setup")?.actions ?? "tools"];
}

/** Every tool that a call may name, hidden ones included. */
export function toolsOf({ tools, chat }: Pick<ProtocolContext, "tools" | "chat">): Tool[] {
  return [...tools, ...protocolOf(chat.events).tools];
}
