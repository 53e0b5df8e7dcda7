/** /diff and /commit. */
import { commitProposed, proposeCommit } from "../../agent/git-commands";
import { t } from "../../core/l10n";
import { currentTask, editsOf, endAt, ofType } from "../../core/log/queries";
import { protectedBy } from "../../core/paths/protected-paths";
import { formatHunks, hunksBetween } from "../../core/text/hunks";
import { fateOf } from "../../core/views/reverts";
import { gitPort } from "../../system/git/repository";
import { EXIT } from "../options";
import type { Session } from "../session";
import { asKey, showDiff } from "../terminal";

const MAX_FILES = 100;

/** Each task's changes that no revert has taken back. If there are none, what git has not committed. */
export async function showChanges(session: Session): Promise<undefined> {
  const { agent, parts, workspace } = session;
  const { terminal } = parts;
  await agent.settled();
  const { events } = agent.chat;
  const { snapshots, host } = agent.services;
  const isProtected = protectedBy(parts.settings().protectedPaths);
  const fate = fateOf(events);
  const files = [...events.keys()].flatMap((index) =>
    (endAt(events, index)?.files ?? []).filter(({ path }) => !fate.isReverted(index, path)),
  );
  for (const { path, movedFrom, before, after } of files.slice(0, MAX_FILES)) {
    terminal.line(movedFrom ? `${movedFrom} → ${path}` : path, "bold");
    if (movedFrom || isProtected(path)) continue;
    const [old, next] = [await snapshots.blobs.textOf(before), await snapshots.blobs.textOf(after)];
    if (old === undefined || next === undefined)
      terminal.line(t("This version is binary, too large, or no longer stored."), "dim");
    else showDiff(terminal, formatHunks(hunksBetween(old, next)));
  }
  if (files.length > MAX_FILES) terminal.line(t("… and {0} more", files.length - MAX_FILES));
  const running = agent.isBusy ? ofType(currentTask(events), "result").flatMap(editsOf) : [];
  for (const { path, diff } of running) {
    terminal.line(path, "bold");
    showDiff(terminal, diff);
  }
  if (files.length || running.length) return;
  terminal.line(t("No task in this chat has changed a file."));
  const uncommitted = await gitPort(workspace, host.redact)
    .uncommitted(isProtected)
    .catch(() => "");
  if (uncommitted) showDiff(terminal, `${t("Not committed:")}\n${uncommitted}`);
}

export async function commit(session: Session, wishes: string): Promise<number | undefined> {
  const { terminal, options, quit } = session.parts;
  const proposal = await proposeCommit(session.agent, wishes);
  if (!proposal) return EXIT.notDone;
  terminal.line(proposal.message, "bold");
  for (const { path, isTicked } of proposal.files)
    terminal.line(
      isTicked ? `  ${path}` : `  ${t("{0} is protected, and is left out.", path)}`,
      isTicked ? undefined : "yellow",
    );
  if (!terminal.canAsk && !options.yes) return session.decline(t("There is no terminal to ask in. Add --yes."));
  if (terminal.canAsk) terminal.line(t("y: commit, N: do not, e: type another message"), "dim");
  const key = terminal.canAsk ? asKey(await terminal.ask(`${t("Commit these files?")} [y/N/e]`, quit.signal)) : "y";
  const own = key === "e" ? (await terminal.ask(t("The commit's message:"), quit.signal))?.trim() : undefined;
  const message = /^y(es)?$/.test(key) ? proposal.message : own;
  if (!message) return session.decline(t("Nothing was committed."));
  await commitProposed(session.agent, { ...proposal, message });
  return undefined;
}
