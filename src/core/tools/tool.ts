import * as z from "zod";
import type { Output } from "../context/bound";
import type { ChatEvent, Inquiry, PlanStep, Seen, ToolSpec } from "../events";
import type { IsProtected } from "../harness/protected-paths";
import type { CommandRequest, Navigator, Outputs, Place, Shell, Workspace } from "../ports";
import { describeIssues } from "../settings";
import { isRecord, parseJson } from "../util";

export interface ToolContext {
  workspace: Workspace;
  navigator: Navigator;
  shell: Shell;
  outputs: Outputs;
  events: readonly ChatEvent[];
  numbersLines: boolean;
  isProtected: IsProtected;
}

export interface ToolOutput extends Output {
  failed?: boolean;
  seen?: Seen;
  images?: string[];
  finalAnswer?: string;
  plan?: PlanStep[];
}

export interface ReadAction {
  kind: "read";
  /** The file whose content it reveals. */
  place?: Place;
  run(signal: AbortSignal): Promise<ToolOutput>;
}

export interface CommandAction extends CommandRequest {
  kind: "command";
  /** The model asks to run it outside the sandbox. */
  wantsOutside?: boolean;
}

export interface EditAction {
  kind: "edit";
  place: Place;
  /** Undefined for a new file. */
  before: string | undefined;
  after: string;
  /** The model wrote the whole of `after`, so it knows the file. */
  whole: boolean;
  /** The file is removed, not left empty. `after` is then "". */
  deletes?: boolean;
  remark?: string;
}

/** A call to an MCP server, which may do anything. */
export interface ExternalAction {
  kind: "external";
  run(signal: AbortSignal): Promise<ToolOutput>;
}

export interface CodeAction {
  kind: "code";
  source: string;
}

export interface InquiryAction extends Inquiry {
  kind: "inquiry";
}

export interface ExternalTool {
  name: string;
  description: string;
  inputSchema: Record<string, unknown>;
  declaresReadOnly?: boolean;
}

/** What a call would do. It is ruled on and shown before it happens. */
export type Action = ReadAction | CommandAction | EditAction | ExternalAction | CodeAction | InquiryAction;

export interface Tool {
  spec: ToolSpec;
  kind: Action["kind"];
  /** Accepted when it is called, and never offered. */
  hidden?: boolean;
  /** The tool whose permission level and "Always" answers apply, unless this one has a level of its own. */
  ruledAs?: string;
  /** An MCP tool whose server says that it changes nothing. */
  declaresReadOnly?: boolean;
  /** Validates the arguments and works out the action. Changes nothing. */
  prepare(args: Record<string, unknown>, context: ToolContext): Promise<Action>;
}

interface Definition<Schema extends z.ZodObject> extends Pick<Tool, "kind" | "hidden" | "ruledAs"> {
  name: string;
  description: string;
  schema: Schema;
  prepare(args: z.output<Schema>, context: ToolContext): Action | Promise<Action>;
}

export function defineTool<Schema extends z.ZodObject>({
  name,
  description,
  schema,
  prepare,
  ...traits
}: Definition<Schema>): Tool {
  const spec: ToolSpec = { name, description, parameters: parametersOf(schema) };
  return {
    spec,
    ...traits,
    async prepare(args, context) {
      const parsed = schema.safeParse(coerce(args, spec));
      if (parsed.success) return prepare(parsed.data, context);
      throw new Error(`Bad arguments. ${describeIssues(parsed.error)}. Call it as ${signatureOf(spec)}.`);
    },
  };
}

/** Every request pays for the schemas, so bounds are left to validation, whose error names them. */
function parametersOf(schema: z.ZodObject): Record<string, unknown> {
  const { properties = {}, required } = z.toJSONSchema(schema, { io: "input" });
  const lean = Object.entries(properties).map(([name, property]) => {
    const { type, description, enum: choices, items, default: fallback } = isRecord(property) ? property : {};
    const isWorthSaying = Boolean(fallback) && !Array.isArray(fallback);
    return [name, { type, description, enum: choices, items, default: isWorthSaying ? fallback : undefined }];
  });
  return JSON.parse(JSON.stringify({ type: "object", properties: Object.fromEntries(lean), required }));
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
