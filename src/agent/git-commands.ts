/** `/review` and `/commit`: read-only tasks about what is not committed. */

import { t } from "../core/l10n";
import type { Attachment, TaskResult } from "../core/log/events";
import { protectedBy } from "../core/paths/protected-paths";
import { parseSettings } from "../core/settings/settings";
import { fencesIn } from "../core/text/fences";
import { DiskWorkspace } from "../system/files/workspace";
import { type GitChange, Repository } from "../system/git/repository";
import type { Agent } from "./agent";

const MAX_COMMIT_FILES = 1000;

/** Plain data, since the editor stores it. */
export interface CommitProposal {
  message: string;
  /** Protected files start unticked. */
  files: { path: string; isTicked: boolean }[];
  isStaged: boolean;
  /** The repository's folder, and how its files stood when the message was written. */
  root: string;
  stamps: [key: string, stamp: string][];
}

function repositoriesOf({ services: { host } }: Agent): Promise<Repository[]> {
  return Repository.allIn(new DiskWorkspace(host.folders(), undefined), host.redact);
}

/** The first repository that has any. Undefined, after saying so, when there are none. */
async function findChanges(agent: Agent): Promise<{ repository: Repository; changes: GitChange[] } | undefined> {
  for (const repository of await repositoriesOf(agent)) {
    const changes = await repository.changes();
    if (changes.length) return { repository, changes };
  }
  agent.chat.add({ type: "notice", level: "info", text: t("There are no uncommitted changes.") });
  return undefined;
}

/** Models like to fence the message, and to introduce it. */
function messageIn(answer: string): string {
  const [fence] = fencesIn(answer);
  const isWrapped = fence && /(^|[:：])\s*$/.test(answer.slice(0, fence.start));
  return (isWrapped ? fence.body : answer).trim();
}

/** `wishes` is what the user wrote after the command. */
export async function reviewChanges(agent: Agent, wishes: string): Promise<TaskResult | undefined> {
  if (!(await findChanges(agent))) return undefined;
  const request = t(
    "Review the uncommitted changes in @diff for bugs and omissions, the most serious first. Do not change anything.",
  );
  return agent.send({ text: `${request}\n${wishes}`.trim(), attachments: [], images: [], isAside: true }, "readOnly");
}

/** As in git itself, whatever is staged is the commit. With nothing staged, the user picks from all the changes. */
export async function proposeCommit(agent: Agent, wishes: string): Promise<CommitProposal | undefined> {
  if (agent.isBusy) throw new Error(t("Wait for the task to end, or stop it."));
  const found = await findChanges(agent);
  if (!found) return undefined;
  const { repository } = found;
  const staged = found.changes.filter((change) => change.isStaged);
  const isStaged = staged.length > 0;
  const changes = isStaged ? staged : found.changes;
  if (changes.length > MAX_COMMIT_FILES)
    throw new Error(t("/commit takes at most 1,000 files, and {0} have changed.", changes.length));
  const proposed = await repository.stamps(changes, isStaged);

  const isProtected = protectedBy(parseSettings(agent.services.host.settings()).protectedPaths);
  const subjects = await repository.recentSubjects();
  const attachments: Attachment[] = [
    { label: "diff", text: await repository.diff(changes, isProtected, isStaged) },
    ...(subjects ? [{ label: "recent commits", text: subjects }] : []),
  ];
  const request = t(
    "Write a commit message for this diff, in the style and language of any recent commits. Reply with the message alone. Do not change anything.",
  );
  const result = await agent.send(
    { text: `${request}\n${wishes}`.trim(), attachments, images: [], isAside: true },
    "readOnly",
  );
  if (result.status !== "done" || !result.turns) return undefined;
  return {
    message: messageIn(result.answer),
    files: changes.map(({ path, place }) => ({ path, isTicked: isStaged || !(place && isProtected(place)) })),
    isStaged,
    root: repository.root,
    stamps: [...proposed],
  };
}

/** Commits the ticked files. Throws, committing nothing, if they are no longer as they were proposed. */
export async function commitProposed(
  agent: Agent,
  { message, files, isStaged, root, stamps }: CommitProposal,
): Promise<void> {
  const ticked = new Set(files.flatMap(({ path, isTicked }) => (isTicked ? path : [])));
  if (!ticked.size) throw new Error(t("No file is ticked."));
  const repository = (await repositoriesOf(agent)).find((each) => each.root === root);
  const chosen = ((await repository?.changes()) ?? []).filter((each) =>
    isStaged ? each.isStaged : ticked.has(each.path),
  );
  const proposed = new Map(stamps);
  const now = (await repository?.stamps(chosen, isStaged)) ?? [];
  if (
    !repository ||
    (!isStaged && chosen.length < ticked.size) ||
    [...now].some(([key, stamp]) => proposed.get(key) !== stamp)
  )
    throw new Error(
      t("The changes are no longer those that the message describes, so nothing was committed. Send /commit again."),
    );
  const hash = await repository.commit(message, isStaged ? "staged" : chosen);
  agent.chat.add({ type: "notice", level: "info", text: t("Committed as {0}. Files: {1}.", hash, chosen.length) });
}
