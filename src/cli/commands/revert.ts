import type { Agent } from "../../agent/agent";
import { nextRevert, revertChanges } from "../../agent/revert";
import { t } from "../../core/l10n";
import type { ChatEvent } from "../../core/log/events";
import { lastOfType } from "../../core/log/queries";
import { messageOf, oneLine, unique } from "../../core/util";
import { pathsOf, revertRemarks, undoPlan } from "../../core/views/reverts";
import { EXIT } from "../options";
import type { Session } from "../session";
import { confirm } from "../terminal";

/** In whichever of the folder's chats has the latest task, or revert, to take back. */
export async function revertLatest(session: Session, undoesRevert = false): Promise<number> {
  const { chats } = session.parts;
  let newest = { id: session.agent.chat.id, at: 0 };
  // By the time of what is taken back, since a revert makes its chat the most recently changed one.
  for (const { id, changed } of await chats.list()) {
    if (changed.getTime() < newest.at) break;
    const events = await eventsOf(session, id);
    const { undid } = undoesRevert ? undoPlan(events) : nextRevert(session.agent.services, events);
    const at = events[undid[0] ?? -1]?.at ?? 0;
    if (at > newest.at) newest = { id, at };
  }
  return revert(session, chats.open(newest.id), undoesRevert);
}

/** Opening a chat gives a task that was killed its end, and with that its revert. */
async function eventsOf({ parts: { chats, terminal } }: Session, id: string): Promise<readonly ChatEvent[]> {
  try {
    const agent = chats.open(id);
    await agent.settled();
    chats.close(agent);
    return agent.chat.events;
  } catch (error) {
    terminal.line(messageOf(error), "yellow");
    return [];
  }
}

export async function revert(session: Session, agent: Agent, undoesRevert = false): Promise<number> {
  const { terminal, options, quit } = session.parts;
  await agent.settled();
  const plan = undoesRevert ? undoPlan(agent.chat.events) : nextRevert(agent.services, agent.chat.events);
  if (!plan.changes.length)
    return session.decline(undoesRevert ? t("There is no revert to undo.") : t("There is nothing to revert."));
  for (const path of pathsOf(plan.changes)) terminal.line(`  ${path}`);
  const task = lastOfType(agent.chat.events.slice(0, plan.undid[0]), "task");
  const question = undoesRevert
    ? t("Undo the last revert?")
    : t("Revert the changes of “{0}”?", oneLine(task?.text ?? "", 60));
  if (!options.yes) {
    if (!terminal.canAsk) return session.decline(`${question} ${t("There is no terminal to ask in. Add --yes.")}`);
    if (!(await confirm(terminal, question, quit.signal))) return EXIT.notDone;
  }
  try {
    const reverted = await revertChanges(agent, plan);
    const restored = unique(reverted.changes.map(({ path }) => path));
    if (restored.length) terminal.line(t("Restored: {0}", restored.join(", ")), "green");
    for (const remark of revertRemarks(reverted)) terminal.line(remark, "yellow");
    return reverted.left.length ? EXIT.notDone : EXIT.done;
  } catch (error) {
    return session.decline(messageOf(error));
  }
}
