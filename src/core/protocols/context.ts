import type { ActionsKind, Log } from "../log/events";
import type { Model } from "../ports/model";
import type { Settings } from "../settings/settings";
import type { Tool } from "../tools/tool";

/** What the choice of a way of acting needs. */
export interface ProtocolContext {
  readonly chat: Log;
  readonly settings: Settings;
  readonly model: Model;
  readonly tools: readonly Tool[];
  /** The system prompt for each way of acting. */
  readonly prompts: Record<ActionsKind, string>;
}
