import * as z from "zod";
import type { ChatEvent, ToolSpec } from "../log/events";
import type { IsProtected } from "../paths/protected-paths";
import type { Action, ToolTraits } from "../ports/action";
import type { Navigator } from "../ports/language";
import type { Parser } from "../ports/parser";
import type { Outputs, Shell } from "../ports/shell";
import type { HomeSkills, Workspace } from "../ports/workspace";
import { describeIssues } from "../settings/settings";
import { isRecord, parseJson } from "../util";

/** All that a tool can reach. */
export interface ToolPorts {
  workspace: Workspace;
  parser: Parser;
  navigator: Navigator;
  shell: Shell;
  outputs: Outputs;
  homeSkills: HomeSkills;
  signal: AbortSignal;
}

export interface ToolContext extends ToolPorts {
  events: readonly ChatEvent[];
  numbersLines: boolean;
  isProtected: IsProtected;
}

export interface ExternalTool {
  name: string;
  description: string;
  inputSchema: Record<string, unknown>;
  declaresReadOnly?: boolean;
}

export interface Tool extends ToolTraits {
  /** Validates the arguments and works out the action. Changes nothing. */
  prepare(args: Record<string, unknown>, context: ToolContext): Promise<Action>;
}

interface Definition<Schema extends z.ZodObject>
  extends Pick<Tool, "kind" | "hidden" | "ruledAs" | "asksLanguageServer"> {
  name: string;
  description: string;
  schema: Schema;
  /** Arguments that work, and are too seldom needed to be paid for in every request. */
  unlisted?: string[];
  prepare(args: z.output<Schema>, context: ToolContext): Action | Promise<Action>;
}

export function defineTool<Schema extends z.ZodObject>({
  name,
  description,
  schema,
  unlisted = [],
  prepare,
  ...traits
}: Definition<Schema>): Tool {
  const whole: ToolSpec = { name, description, parameters: parametersOf(schema, []) };
  const spec = unlisted.length ? { ...whole, parameters: parametersOf(schema, unlisted) } : whole;
  return {
    spec,
    ...traits,
    async prepare(args, context) {
      const parsed = schema.safeParse(coerce(args, whole));
      if (parsed.success) return prepare(parsed.data, context);
      throw new Error(`Bad arguments. ${describeIssues(parsed.error)}. Call it as ${signatureOf(spec)}.`);
    },
  };
}

/** Every request pays for the schemas, so defaults are left out, and bounds to validation, whose error names them. */
function parametersOf(schema: z.ZodObject, unlisted: string[]): Record<string, unknown> {
  const listed = (key: string, value: unknown): unknown => (unlisted.includes(key) ? undefined : value);
  return JSON.parse(JSON.stringify(lean(z.toJSONSchema(schema, { io: "input" })), listed));
}

function lean(schema: unknown): Record<string, unknown> | undefined {
  if (!isRecord(schema)) return undefined;
  const { type, description, enum: choices, items, properties, required } = schema;
  const fields = isRecord(properties) && Object.entries(properties).map(([name, property]) => [name, lean(property)]);
  return {
    type,
    description,
    enum: choices,
    items: lean(items),
    properties: fields ? Object.fromEntries(fields) : undefined,
    required,
  };
}

function propertiesOf({ parameters }: ToolSpec): [string, Record<string, unknown>][] {
  return Object.entries(isRecord(parameters.properties) ? parameters.properties : {}).map(([name, property]) => [
    name,
    isRecord(property) ? property : {},
  ]);
}

/** As in `read_file({path: string, offset?: integer})`. */
export function signatureOf(spec: ToolSpec): string {
  const required = Array.isArray(spec.parameters.required) ? spec.parameters.required : [];
  const fields = propertiesOf(spec).map(([name, { type = "any", enum: choices }]) => {
    const shape = Array.isArray(choices) ? choices.map((choice) => JSON.stringify(choice)).join("|") : type;
    return `${name}${required.includes(name) ? "" : "?"}: ${shape}`;
  });
  return `${spec.name}({${fields.join(", ")}})`;
}

/** Models send null for an argument they leave out, and numbers, booleans and lists as strings. */
export function coerce(args: Record<string, unknown>, spec: ToolSpec): Record<string, unknown> {
  const coerced = { ...args };
  for (const [name, { type }] of propertiesOf(spec)) {
    const value = coerced[name];
    if (typeof type !== "string") continue;
    if (value === null || (value === "" && type !== "string")) delete coerced[name];
    else if (typeof value === "string" && type !== "string") {
      coerced[name] = parseJson(type === "boolean" ? value.toLowerCase() : value) ?? value;
    }
  }
  return coerced;
}
