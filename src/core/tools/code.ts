import * as z from "zod";
import type { ToolSpec } from "../log/events";
import { fencesIn } from "../text/fences";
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

/** A reply's js blocks, each with the offsets of its start and end. The last may lack its closing fence. */
export function scriptBlocksIn(text: string): { source: string; start: number; end: number }[] {
  return fencesIn(text)
    .filter(({ info }) => /^(js|javascript)(?![\w-])/i.test(info))
    .map(({ body, start, end }) => ({ source: body.trimEnd(), start, end }));
}

/** The reply's js blocks, as one script. Undefined when it has none. */
export function scriptIn(text: string): string | undefined {
  const blocks = scriptBlocksIn(text);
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
