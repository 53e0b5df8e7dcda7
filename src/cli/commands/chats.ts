/** Listing, choosing and saving chats. */
import fs from "node:fs";
import type { Chats } from "../../agent/chats";
import { t } from "../../core/l10n";
import { markdownOf } from "../../core/views/export";
import { codeOf } from "../../system/files/disk";
import { expandHome } from "../../system/files/expand-home";
import type { ChatEntry } from "../../system/store/chat-list";
import { localTime } from "../log-file";
import { EXIT } from "../options";
import type { Session } from "../session";
import { choose } from "../terminal";

const MAX_OFFERED = 15;

const describe = ({ changed, title }: ChatEntry): string =>
  `${localTime(changed.getTime()).slice(0, -3)}  ${title || t("(no readable task)")}`;

/** Newest first. */
export async function listChats({ parts: { chats, terminal } }: Session): Promise<number> {
  const entries = await chats.list();
  for (const entry of entries) terminal.line(`${entry.id}  ${describe(entry)}`);
  if (!entries.length) console.error(t("This folder has no chats yet."));
  return EXIT.done;
}

/** The id of the chat whose id starts with `given`, or without it of the latest. */
export async function findChat(chats: Chats, given?: string): Promise<string> {
  const [found, other] = (await chats.list()).filter(({ id }) => id.startsWith(given?.trim().toLowerCase() ?? ""));
  if (found && !(given && other)) return found.id;
  if (!given) throw new Error(t("This folder has no chats yet."));
  throw new Error(
    found
      ? t("Several chats have an id that starts with {0}.", given)
      : t("This folder has no chat {0}. myagent --chats lists them.", given),
  );
}

export async function resume(session: Session, given: string): Promise<number | undefined> {
  const { chats, terminal, quit } = session.parts;
  if (!given && !terminal.canAsk) return listChats(session);
  const others = (await chats.list()).filter(({ id }) => id !== session.agent.chat.id).slice(0, MAX_OFFERED);
  if (!given && !others.length) return session.decline(t("This folder has no other chats."));
  const options = others.map((entry) => ({ label: describe(entry), value: entry.id }));
  const id = given || (await choose(terminal, t("Which chat?"), options, quit.signal));
  if (id) await session.open(await findChat(chats, id));
  return undefined;
}

export async function startNew(session: Session): Promise<undefined> {
  await session.open(undefined);
  session.parts.terminal.line(t("A new chat has begun."));
}

export async function exportChat(session: Session, given: string): Promise<number | undefined> {
  const { id, events } = session.agent.chat;
  if (!events.some(({ type }) => type === "task")) return session.decline(t("This chat is empty."));
  const file = expandHome(given.replace(/^"(.*)"$/, "$1")) || `myagent-${id.slice(0, 8)}.md`;
  try {
    fs.writeFileSync(file, markdownOf(events), { flag: "wx" });
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
    return session.decline(t("{0} exists, so nothing was written. Give another name.", file));
  }
  session.parts.terminal.line(t("Written: {0}", file), "green");
  return undefined;
}
