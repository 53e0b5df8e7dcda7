import fs from "node:fs";
import * as z from "zod";
import { t } from "../../core/l10n";
import type { Grants } from "../../core/ports/user";
import { parseJson, unique } from "../../core/util";
import { writeAtomically } from "../files/disk";

const names = z.array(z.string());
const schema = z.object({
  version: z.literal(1),
  commands: names,
  tools: names,
  checks: names.default([]),
  /** The hooks and MCP servers of this workspace's files: each a file's name and the hash of what was shown. */
  accepted: names.default([]),
  declined: names.default([]),
  skipped: z.record(z.string(), names),
});
export type StoredGrants = z.infer<typeof schema>;

/** One workspace's "Always" answers. The file is read for every change, as another window may have written it. */
export class GrantFile {
  constructor(private readonly file: string) {}

  read(): StoredGrants {
    const text = fs.existsSync(this.file) ? fs.readFileSync(this.file, "utf8") : undefined;
    if (text === undefined)
      return { version: 1, commands: [], tools: [], checks: [], accepted: [], declined: [], skipped: {} };
    const parsed = schema.safeParse(parseJson(text));
    if (!parsed.success)
      throw new Error(t("{0} cannot be read. Run MyAgent: Reset Permissions to start afresh.", this.file));
    return parsed.data;
  }

  change(edit: (grants: StoredGrants) => void): void {
    const grants = this.read();
    edit(grants);
    writeAtomically(this.file, JSON.stringify(grants, null, 2));
  }

  reset(): void {
    fs.rmSync(this.file, { force: true });
  }

  forChat(chatId: string): Grants {
    return {
      read: () => {
        const { commands, tools, checks, skipped } = this.read();
        return { commands, tools, checks, skipped: skipped[chatId] ?? [] };
      },
      add: (kind, values) =>
        this.change((grants) => {
          if (kind === "skipped") grants.skipped[chatId] = unique([...(grants.skipped[chatId] ?? []), ...values]);
          else grants[kind] = unique([...grants[kind], ...values]);
        }),
    };
  }
}
