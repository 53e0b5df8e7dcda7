import * as z from "zod";
import type { ToolSpec } from "../events";
import { defineTool, signatureOf } from "./tool";

/** Never offered to the model: a reply's js block becomes a call of it. */
export const code = defineTool({
  name: "code",
  description: "Run JavaScript.",
  kind: "code",
  hidden: true,
  schema: z.object({ code: z.string() }),
  prepare: (args) => ({ kind: "code", source: args.code }),
});

/** Looser than Markdown: a closing fence may have words after it, follow the last statement, or be missing. */
const BLOCK =
  /^[ \t]*(`{3,})[ \t]*([\w-]*)[^\n`]*\n([\s\S]*?)(?:^[ \t]*\1`*(?:[ \t].*)?$|(?<=[;)])\1[ \t]*$(?![\s\S])|$(?![\s\S]))/gm;

/** A reply's js blocks, each with the offsets of its start and end. */
export function blocksIn(text: string): { source: string; start: number; end: number }[] {
  return [...text.matchAll(BLOCK)]
    .filter(([, , language = ""]) => /^(js|javascript)$/i.test(language))
    .map(({ 0: whole, 3: source = "", index }) => ({
      source: source.trimEnd(),
      start: index,
      end: index + whole.length,
    }));
}

/** The reply's js blocks, as one script. Undefined when it has none. */
export function scriptIn(text: string): string | undefined {
  const blocks = blocksIn(text);
  return blocks.length ? blocks.map(({ source }) => source).join("\n;") : undefined;
}

export function describeAsFunctions(specs: readonly ToolSpec[]): string {
  return specs
    .map(
      (spec) =>
        `${signatureOf({ ...spec, name: functionName(spec.name) })} // ${spec.description.replace(/\s+/g, " ")}`,
    )
    .join("\n");
}

/** An MCP tool's name may hold a hyphen. */
export function functionName(tool: string): string {
  return tool.replace(/\W/g, "_").replace(/^\d/, "_$&");
}
