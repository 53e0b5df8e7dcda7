/** Decides how a model acts, and records that in the chat. */

import { t } from "../l10n";
import { type ActionsKind, REFUSED, type SetupEvent } from "../log/events";
import { lastOfType } from "../log/queries";
import type { Traits } from "../ports/model";
import type { ProtocolContext } from "./context";
import { PROTOCOLS, protocolOf } from "./index";

/** Below this, models do better with text blocks than with edit tools. */
const SMALL_PARAMETERS = 9e9;

export const isSmall = ({ parameters }: Traits): boolean => parameters !== undefined && parameters < SMALL_PARAMETERS;

/** Records the prompt and tools of a way of acting. An unchanged setup is not recorded again. */
export function setUp(
  { chat, tools, prompts }: Pick<ProtocolContext, "chat" | "tools" | "prompts">,
  kind: ActionsKind,
): void {
  const offered = tools.filter((tool) => !tool.hidden).map((tool) => tool.spec);
  const setup: SetupEvent = { type: "setup", actions: kind, ...PROTOCOLS[kind].setup(prompts[kind], offered) };
  const last = lastOfType(chat.events, "setup");
  const isSame =
    last?.actions === kind &&
    last.system === setup.system &&
    JSON.stringify(last.tools) === JSON.stringify(setup.tools);
  if (!isSame) chat.add(setup);
}

/** `notice` is set the first time that text is picked for a model. */
export function chooseProtocol(
  { settings, model }: Pick<ProtocolContext, "settings" | "model">,
  traits: Traits | undefined,
): { kind: ActionsKind; notice?: string } {
  if (settings.actions !== "auto") return { kind: settings.actions };
  if (traits?.refused.includes(REFUSED.tools)) return { kind: "text" };
  if (!traits || !isSmall(traits)) return { kind: "tools" };
  model.learn({ refused: [REFUSED.tools] });
  return { kind: "text", notice: announcement(t("This is a small model.")) };
}

/** Changes to text in the middle of a task. False when the user insists on another way, or it is text already. */
export function switchToText(task: ProtocolContext, reason: string): boolean {
  if (task.settings.actions !== "auto" || protocolOf(task.chat.events).kind !== "tools") return false;
  setUp(task, "text");
  task.chat.add({ type: "notice", level: "info", text: announcement(reason) });
  return true;
}

function announcement(reason: string): string {
  return `${reason} ${t("From now on it edits by writing code blocks instead of calling tools. myagent.actions changes that.")}`;
}
