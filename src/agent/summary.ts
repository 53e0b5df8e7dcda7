import { summaryOf } from "../core/context/summary";
import { levelOf } from "../core/permissions/permission-manager";
import { settingsSchema } from "../core/settings/settings";
import { BUILT_IN_TOOLS } from "../core/tools";
import type { Agent } from "./agent";

/** Adds the summary to the chat as a notice, and returns it. */
export function addSummary({ chat, services, mode }: Agent): string {
  const permissions = settingsSchema.shape.permissions.safeParse(services.host.settings().permissions).data ?? {};
  const levels = BUILT_IN_TOOLS.map((tool): [string, string] => [tool.spec.name, levelOf(tool, permissions, mode)]);
  const text = summaryOf(chat.events, levels);
  chat.add({ type: "notice", level: "info", text });
  return text;
}
