import fs from "node:fs";
import path from "node:path";
import type { ChatEvent } from "../../core/log/events";
import { isRecord, oneLine, parseJson, sliceText } from "../../core/util";
import { titleOf } from "../../core/views/transcript";
import { ifPresent } from "../files/disk";
import { CHAT_FILE } from "./chat-file";

export interface ChatEntry {
  id: string;
  /** Empty for a file with no readable task. */
  title: string;
  changed: Date;
  /** For a branch: the message in which it differs from the chat that it came from. */
  branch?: string;
  /** The messages that the user typed, oldest first. */
  messages: string[];
  /** What the user and the model said, for searching. */
  words: string;
}

/** As /summary leaves an empty chat. A damaged file does not match, and stays listed so that it can be deleted. */
const NOTHING_SAID = /^\{"type":"chat","version":[12]\}\n(\{"type":"notice"(?![^\n]*"unsent":)[^\n]*\n)*$/;

export function entryOf(id: string, events: readonly ChatEvent[], changed: Date): ChatEntry {
  const said = events.flatMap((event) =>
    event.type === "task" || event.type === "steer" || event.type === "reply" ? event.text : [],
  );
  const branchedAt = events.findLastIndex((event) => event.type === "notice" && event.code === "branch");
  const branch = branchedAt < 0 ? undefined : titleOf(events.slice(branchedAt));
  const messages = events.flatMap((event) =>
    (event.type === "task" || event.type === "steer") && !event.isAside && !event.isUntyped && !event.takesUp
      ? event.text
      : [],
  );
  return { id, title: titleOf(events), branch, changed, messages, words: said.join("\n") };
}

/** Finds chats that hold every word of `query`, in any order, case or width. Returns the first match with its surroundings. */
export function matchIn({ words: said }: ChatEntry, query: string): string | undefined {
  const text = said.normalize("NFKC");
  const lowered = text.toLowerCase();
  const wanted = query.normalize("NFKC").toLowerCase().split(/\s+/).filter(Boolean);
  const places = wanted.map((word) => lowered.indexOf(word));
  return places.includes(-1) ? undefined : oneLine(sliceText(text, Math.max(0, (places[0] ?? 0) - 30)), 120);
}

/** Newest first. Results, which are most of a file, are not parsed. */
export async function listChats(root: string): Promise<ChatEntry[]> {
  const entries: ChatEntry[] = [];
  for (const id of ifPresent(() => fs.readdirSync(root)) ?? []) {
    const file = path.join(root, id, CHAT_FILE);
    const stat = ifPresent(() => fs.statSync(file));
    if (!stat) continue;
    const text = await fs.promises.readFile(file, "utf8").catch(() => "");
    if (NOTHING_SAID.test(text)) continue;
    const said = (text.match(/^\{"type":"(task|steer|reply|notice)"[^\n]*/gm) ?? []).map(parseJson).filter(isRecord);
    entries.push(entryOf(id, said as unknown as ChatEvent[], stat.mtime));
  }
  return entries.sort((a, b) => b.changed.getTime() - a.changed.getTime());
}
