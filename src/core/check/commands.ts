/** The commands that a chat's results came from. */
import type { Call, ChatEvent, ResultEvent } from "../log/events";
import { runCommand } from "../tools/run-command";
import { isRecord, parseJson } from "../util";
import type { CheckContext } from "./context";

export interface Command {
  command: string;
  cwd?: string;
}

const keyOf = ({ command, cwd = "." }: Command): string => `${cwd}\0${command}`;

export const isSameCommand = (a: Command, b: Command): boolean => keyOf(a) === keyOf(b);

export function uniqueCommands(commands: Command[]): Command[] {
  return [...new Map(commands.map(({ command, cwd }) => [keyOf({ command, cwd }), { command, cwd }])).values()];
}

const callsOf = (event: ChatEvent): Call[] =>
  event.type === "reply" ? event.calls : event.type === "call" ? [event.call] : [];

export function commandOf(events: readonly ChatEvent[], { callId, name, ran }: ResultEvent): Command | undefined {
  const isOwn = ({ id }: Call): boolean => id === callId;
  const event = name === runCommand.spec.name && events.findLast((each) => callsOf(each).some(isOwn));
  const args = event && parseJson(callsOf(event).find(isOwn)?.arguments ?? "");
  if (!isRecord(args) || typeof args.command !== "string") return undefined;
  return { command: (ran?.command ?? args.command).trim(), cwd: typeof args.cwd === "string" ? args.cwd : undefined };
}

/** Whether any of these results is of a command that does more than read. */
export async function mayHaveChanged(
  { chat, permissions, workspace }: Pick<CheckContext, "chat" | "permissions" | "workspace">,
  results: ResultEvent[],
): Promise<boolean> {
  for (const result of results.filter(({ ran }) => ran)) {
    const command = commandOf(chat.events, result);
    if (!command || !(await permissions.onlyReads(command.command, workspace.resolve(command.cwd ?? ".")))) return true;
  }
  return false;
}
