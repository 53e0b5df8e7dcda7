import type { ActionsKind } from "../events";

/** How an earlier native call appears in a chat that has since switched to a way of acting that sends no tools. */
export function spellCall(kind: ActionsKind | undefined, name: string, json: string): string {
  return kind === "text" ? `${name} ${json}` : `\`\`\`js\n${name}(${json})\n\`\`\``;
}
