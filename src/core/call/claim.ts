import { t } from "../l10n";
import type { CommandAction } from "../ports/action";
import { sleep } from "../util";
import type { CallContext } from "./context";

const RETRY_MS = 200;

/**
 * Waits until this is the one task that may change the workspace, or is stopped. Two at once would each count the
 * other's changes as their own, and revert them. A command that only reads need not wait.
 */
export async function claimWorkspace(task: CallContext, command?: CommandAction): Promise<void> {
  const { checkpoint, permissions, signal } = task;
  if (task.mode === "readOnly" || checkpoint.isClaimed) return;
  if (command && (await permissions.onlyReads(command.command, command.cwd))) return;
  if (checkpoint.tryClaim()) return;
  const text = t("Another task is changing this folder. This one waits until it has ended.");
  task.chat.add({ type: "notice", level: "info", text });
  task.progress.show({ is: "waitingForFolder" });
  while (!signal.aborted && !checkpoint.tryClaim()) await sleep(RETRY_MS, signal);
}
