import * as z from "zod";
import type { ChatEvent } from "../log/events";
import { lastOfType } from "../log/queries";
import { targetOf } from "../views/calls";
import { defineTool } from "./tool";

const DEFAULT_SECONDS = 60;
const LONGEST_SECONDS = 3600;

export const runCommand = defineTool({
  name: "run_command",
  description: "Run in a fresh shell, no stdin. Use background for servers.",
  kind: "command",
  schema: z.object({
    command: z.string().regex(/\S/, "must not be empty"),
    timeout: z.number().positive().optional().describe("seconds until killed"),
    cwd: z.string().optional(),
    background: z.boolean().default(false),
    outside_sandbox: z.boolean().default(false).describe("only after a sandbox error"),
  }),
  prepare({ command, timeout, cwd = ".", background, outside_sandbox }, { workspace, events }) {
    const place = workspace.resolve(cwd);
    if (workspace.kindOf(place) !== "folder") {
      throw new Error(`cwd ${place.named} is not a folder. Call again with cwd "." for the workspace's root.`);
    }
    return {
      kind: "command",
      command,
      cwd: place,
      timeoutMs: Math.min(timeout ?? DEFAULT_SECONDS, LONGEST_SECONDS) * 1000,
      outlivesTimeout: timeout === undefined,
      background,
      wantsOutside: outside_sandbox || repeatsInText(command, events),
    };
  },
});

/** A <run> tag takes no options, so it asks to leave the sandbox by repeating the command that has just hit it. */
function repeatsInText(command: string, events: readonly ChatEvent[]): boolean {
  const result = lastOfType(events, "result");
  if (!result?.ran?.hitSandbox || lastOfType(events, "setup")?.actions !== "text") return false;
  if (events.at(-1)?.type === "call") return false;
  const calls = events.flatMap((event) =>
    event.type === "reply" ? event.calls : event.type === "call" ? event.call : [],
  );
  return calls.some((call) => call.id === result.callId && targetOf(call) === command);
}
