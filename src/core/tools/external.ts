import type { ToolOutput } from "../ports/action";
import { fingerprint } from "../util";
import { functionName } from "./code";
import { portableSchema } from "./portable-schema";
import { coerce, type ExternalTool, type Tool } from "./tool";

const LONGEST_NAME = 64;

/** An MCP server's tool. The server validates its own arguments. `taken` holds the names in use, as code spells them. */
export function externalTool(
  server: string,
  tool: ExternalTool,
  call: (args: Record<string, unknown>, signal: AbortSignal) => Promise<ToolOutput>,
  taken = new Set<string>(),
): Tool {
  const plain = `${server}__${tool.name}`;
  const safe = plain.replace(/[^\w-]/g, "_");
  const isDistinct = safe.length <= LONGEST_NAME && !/\P{ASCII}/u.test(plain) && !taken.has(functionName(safe));
  const name = isDistinct ? safe : `${safe.slice(0, LONGEST_NAME - 7)}_${fingerprint(plain).slice(0, 6)}`;
  taken.add(functionName(name));
  const spec = { name, description: tool.description, parameters: portableSchema(tool.inputSchema) };
  return {
    spec,
    kind: "external",
    declaresReadOnly: tool.declaresReadOnly,
    prepare: async (args) => ({ kind: "external", run: (signal) => call(coerce(args, spec), signal) }),
  };
}
