import * as z from "zod";

export const levelSchema = z.enum(["auto", "ask", "deny"]);
export type Level = z.infer<typeof levelSchema>;

const strings = z.array(z.string());
const stringMap = z.record(z.string(), z.string());

const mcpServerSchema = z.union([
  z.object({ command: z.string(), args: strings.optional(), env: stringMap.optional() }),
  z.object({ url: z.string(), headers: stringMap.optional() }),
]);
export type McpServerConfig = z.infer<typeof mcpServerSchema>;

/** The `myagent.*` settings. Their defaults stand in package.json. */
export const settingsSchema = z.object({
  baseUrl: z.string().trim(),
  model: z.string().trim(),
  timeout: z.number().positive(),
  maxTurns: z.int().positive(),
  contextWindow: z.int().nonnegative(),
  dryRun: z.boolean(),
  permissions: z.record(z.string(), levelSchema),
  allowedCommands: strings,
  deniedCommands: strings,
  protectedPaths: strings,
  editApproval: z.enum(["inline", "modal"]),
  verifyCommand: z.string().trim(),
  promptsDirectory: z.string().trim(),
  monthlyRequestLimit: z.int().nonnegative(),
  actions: z.enum(["auto", "tools", "text", "code"]),
  mcpServers: z.record(z.string(), mcpServerSchema),
});
export type Settings = z.infer<typeof settingsSchema>;

/** Names each field that is wrong, and why. */
export function describeIssues(error: z.ZodError, prefix = ""): string {
  return error.issues
    .map(({ path, message }) => (path.length ? `${prefix}${path.join(".")}: ${message}` : message))
    .join("; ");
}
