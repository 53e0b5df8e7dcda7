import * as z from "zod";
import type { CommandState } from "../ports";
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

/** The exit code, or why there is none. */
export function describeState(state: CommandState, id?: string): string {
  switch (state.is) {
    case "exited":
      return `Exit code: ${state.code}`;
    case "killed":
      return `No exit code: killed by ${state.signal}.`;
    case "timedOut":
      return "No exit code: the command timed out and was ended. Raise timeout, or use background for a server.";
    case "stopped":
      return "No exit code: the command was stopped.";
    case "running":
      return `No exit code yet: running in the background. read_output id="${id}" shows its output, or stops it with stop=true.`;
  }
}
