import fs from "node:fs";
import { lstat } from "../checkpoints/file-state";
import { quietly } from "../files/disk";

/** Linux can mount only over what exists, so a folder that must not be created stands empty while it is needed. */
export class Placeholders {
  private readonly users = new Map<string, number>();

  /** Returns what to call when they are no longer needed. */
  hold(folders: string[]): () => void {
    const held = folders.filter((folder) => {
      const users = this.users.get(folder) ?? 0;
      const isMade = !lstat(folder) && quietly(() => fs.mkdirSync(folder, { recursive: true }));
      if (users || isMade) this.users.set(folder, users + 1);
      return users || isMade;
    });
    return () => {
      for (const folder of held.splice(0)) {
        const users = (this.users.get(folder) ?? 0) - 1;
        if (users > 0) this.users.set(folder, users);
        else this.remove(folder);
      }
    };
  }

  has(folder: string): boolean {
    return this.users.has(folder);
  }

  dispose(): void {
    for (const folder of this.users.keys()) this.remove(folder);
  }

  /** One that the user has filled meanwhile stays. */
  private remove(folder: string): void {
    if (this.users.delete(folder)) quietly(() => fs.rmdirSync(folder));
  }
}
