/** Gives a task that ended without its survey, in a crash or a quick Stop, its changed files and its revert. */
import fs from "node:fs";
import { endAt } from "../core/log/queries";
import { FolderLock } from "../system/checkpoints/folder-lock";
import { survey } from "../system/checkpoints/survey";
import { temporaryFor } from "../system/files/whole-write";
import type { Agent } from "./agent";

export async function surveyLate({ services, chat }: Agent): Promise<void> {
  const { host, snapshots } = services;
  const journal = await snapshots.journals.read(chat.id);
  if (!journal) return;
  const end = chat.events.findIndex(({ type }, index) => type === "end" && index > journal.task);
  if (endAt(chat.events, end)?.isUnsurveyed) {
    const folders = host.folders();
    // If another task has the folder, the files' times still tell most of its work from this one's.
    const lock = new FolderLock(host.paths.shared, folders);
    lock.tryTake();
    try {
      const last = journal.record.entries.findLast(({ type }) => type === "edit" || type === "edited");
      if (last?.type === "edit") fs.rmSync(temporaryFor(folders.absolute(last.path)), { force: true });
      chat.add({ type: "survey", end, ...(await survey(journal.record, { snapshots, folders })) });
    } finally {
      lock.release();
    }
  }
  if (chat.isSaved) snapshots.journals.remove(chat.id);
}
