import type { Inquiry, PlanStep, Seen, ToolSpec } from "../log/events";
import type { Captured, CommandRequest } from "./shell";
import type { Place } from "./workspace";

export interface Output extends Captured {
  /** The last line, which is never cut. */
  footer?: string;
  /** `text` is a run of lines from something longer. It loses only its end, and names the next offset. */
  page?: { first: number; total: number };
  /** Wraps what is left of a page after the cut. */
  frame?(text: string): string;
  /** These follow `text`, and share the room. */
  parts?: Output[];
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
  /** Of the imports that the move would break. One in a moved file is to its new place. */
  edits?: FileEdit[];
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

/** What a call would do. It is ruled on and shown before it happens. */
export type Action = ReadAction | CommandAction | EditAction | MoveAction | ExternalAction | CodeAction | InquiryAction;

/** The files that an action reads or changes by name. */
export function placesIn(action: Action): Place[] {
  if (action.kind === "edit") return action.files.map(({ place }) => place);
  if (action.kind === "move")
    return [
      ...action.files.flatMap(({ from, to }) => (to ? [from, to] : from)),
      ...(action.edits ?? []).map(({ place }) => place),
    ];
  return (action.kind === "read" && action.places) || [];
}

/** What the rules know of a tool. */
export interface ToolTraits {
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
}
