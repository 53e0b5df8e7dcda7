import type { Chats } from "../../agent/chats";
import { levelOf } from "../../core/harness/permission-manager";
import { BUILT_IN_TOOLS } from "../../core/tools";
import { summaryOf } from "../../core/views/summary";
import { setting } from "../settings";

/** Shows the summary in the chat, and returns it. */
export function showSummary(chats: Chats): string {
  const levels = BUILT_IN_TOOLS.map((tool): [string, string] => [
    tool.spec.name,
    levelOf(tool, setting("permissions")),
  ]);
  const text = summaryOf(chats.current.events, levels);
  chats.current.add({ type: "notice", level: "info", text });
  return text;
}
