import * as z from "zod";
import type { Output } from "../context/bound";
import type { ChatEvent, Inquiry, PlanStep, Seen, ToolSpec } from "../events";
import type { IsProtected } from "../harness/protected-paths";
import type { CommandRequest, HomeSkills, Navigator, Outputs, Parser, Place, Shell, Workspace } from "../ports";
import { describeIssues } from "../settings";
import { isRecord, parseJson } from "../util";

export interface ToolContext {
  workspace: Workspace;
  parser: Parser;
  navigator: Navigator;
  shell: Shell;
  outputs: Outputs;
  events: readonly ChatEvent[];
  numbersLines: boolean;
  isProtected: IsProtected;
  homeSkills: HomeSkills;
  signal: AbortSignal;
}

export interface ToolOutput extends Output {
  failed?: boolean;
  seen?: Seen[];
  images?: string[];
  finalAnswer?: string;
  plan?: PlanStep[];
}

export interface ReadAction {
  kind: "read";
  /** The files whose content it reveals. */
  places?: Place[];
  run(signal: AbortSignal): Promise<ToolOutput>;
}

export interface CommandAction extends CommandRequest {
  kind: "command";
  /** The model asks to run it outside the sandbox. */
  wantsOutside?: boolean;
}

export interface FileEdit {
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

/** Each file appears once. They are written all or none. */
export interface EditAction {
  kind: "edit";
  files: FileEdit[];
  remark?: string;
}

/** Moves a file or a folder, whatever its bytes. Without `to`, the file is deleted. */
export interface MoveAction {
  kind: "move";
  from: Place;
  to?: Place;
  /** The file itself, or all those in the folder. */
  files: { from: Place; to?: Place }[];
  remark?: string;
}

export const editOf = (...files: FileEdit[]): EditAction => ({ kind: "edit", files });

export const changesFile = ({ before, after, deletes }: FileEdit): boolean => before !== after || Boolean(deletes);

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
export type Action = ReadAction | CommandAction | EditAction | MoveAction | ExternalAction | CodeAction | InquiryAction;

/** The files that an action reads or changes by name. */
export function placesIn(action: Action): Place[] {
  if (action.kind === "edit") return action.files.map(({ place }) => place);
  if (action.kind === "move") return action.files.flatMap(({ from, to }) => (to ? [from, to] : from));
  return (action.kind === "read" && action.places) || [];
}

export interface Tool {
  spec: ToolSpec;
  kind: Exclude<Action["kind"], "move">;
  /** Accepted when it is called, and never offered. */
  hidden?: boolean;
  /** The tool whose permission level and "Always" answers apply, unless this one has a level of its own. */
  ruledAs?: string;
  /** Its edit rests on the files as they are, and cannot be worked out ahead of earlier edits. */
  asksLanguageServer?: boolean;
  /** An MCP tool whose server says that it changes nothing. */
  declaresReadOnly?: boolean;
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
