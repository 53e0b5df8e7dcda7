import fs from "node:fs";
import path from "node:path";
import { t } from "../core/l10n";
import type { ChatEvent } from "../core/log/events";
import { messageOf } from "../core/util";
import { logLineOf } from "../core/views/log-line";
import { quietly } from "../system/files/disk";
import { pathInside } from "./paths";

const KEPT_MS = 14 * 24 * 3600 * 1000;

/** One run's log, in a file named after the local date and time. */
export class LogFile {
  private readonly file: string;
  private readonly isInWorkspace: boolean;
  private pending = "";

  /** Throws if the file cannot be made. */
  constructor(folder: string, workspace: string) {
    const stamp = localTime(Date.now()).replace(/[-:]/g, "").replace(" ", "_");
    this.file = path.resolve(folder, `myagent_${stamp}.log`);
    this.isInWorkspace = pathInside(workspace, this.file) !== undefined;
    try {
      fs.mkdirSync(folder, { recursive: true });
      fs.appendFileSync(this.file, "", { mode: 0o600 });
    } catch (error) {
      throw new Error(t("The log file cannot be written: {0}", messageOf(error)));
    }
  }

  add(event: ChatEvent): void {
    const line = logLineOf(event);
    if (line) this.pending += `${localTime(event.at)} ${line}\n`;
    // In the workspace, a log that grew during a task would count as its side effect, and be reverted with it.
    if (!this.isInWorkspace || event.type === "end") this.flush();
  }

  flush(): void {
    try {
      if (this.pending) fs.appendFileSync(this.file, this.pending);
      this.pending = "";
    } catch {
      // A full disk must not end the task. The lines go out with the next ones.
    }
  }
}

export function removeOldLogs(folder: string): void {
  const names = quietly(() => fs.readdirSync(folder)) ?? [];
  for (const name of names.filter((each) => /^myagent_\d{8}_\d{6}\.log$/.test(each))) {
    const file = path.join(folder, name);
    quietly(() => Date.now() - fs.statSync(file).mtimeMs > KEPT_MS && fs.rmSync(file));
  }
}

/** As 2026-01-31 23:59:59. */
export function localTime(ms: number): string {
  const shifted = new Date(ms - new Date(ms).getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 19).replace("T", " ");
}
