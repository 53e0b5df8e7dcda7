import * as z from "zod";
import { defineTool } from "./tool";

const LONGEST_SECONDS = 3600;

export const runCommand = defineTool({
  name: "run_command",
  description: "Run a command in a fresh shell with no stdin. Use background for servers.",
  kind: "command",
  schema: z.object({
    command: z.string().regex(/\S/, "must not be empty"),
    timeout: z.number().positive().default(60).describe("seconds"),
    cwd: z.string().optional(),
    background: z.boolean().default(false),
  }),
  prepare({ command, timeout, cwd = ".", background }, { workspace }) {
    const place = workspace.resolve(cwd);
    if (workspace.kindOf(place) !== "folder") {
      throw new Error(`cwd ${place.named} is not a folder. Call again with cwd "." for the workspace's root.`);
    }
    return { kind: "command", command, cwd: place, timeoutMs: Math.min(timeout, LONGEST_SECONDS) * 1000, background };
  },
});
