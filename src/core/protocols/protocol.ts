/** A way for a model to act: by native tool calls, by text blocks, or by code. */
import type { ActionsKind, Call, ChatEvent, Log, ReplyEvent, ResultEvent, SetupEvent, ToolSpec } from "../log/events";
import type { Interpreter } from "../ports/interpreter";
import type { Completion } from "../ports/model";
import type { Parser } from "../ports/parser";
import type { Workspace } from "../ports/workspace";
import type { Tool } from "../tools/tool";

export interface ReadContext {
  events: readonly ChatEvent[];
  workspace: Workspace;
  parser: Parser;
  tools: readonly Tool[];
  /** A file's text. Undefined for one that is missing or protected. */
  read(path: string): Promise<string | undefined>;
}

export interface Protocol {
  readonly kind: ActionsKind;
  /** The tools that only this way of acting has. */
  readonly tools: readonly Tool[];
  /** Files are shown with line numbers, rather than as blocks that the model could copy. */
  readonly numbersLines: boolean;
  /** Told to a model that talked where it should have acted. */
  readonly reminder: string;
  /** Told to a model that starts a task having been shown no file. */
  readonly hintWithoutFiles?: string;
  setup(prompt: string, offered: ToolSpec[]): Pick<SetupEvent, "system" | "tools">;
  onTaskStart?(chat: Log, interpreter: Interpreter): void;
  /** Where a reply should end, once it has gone on to invent the results of its own actions. */
  endOf?(text: string, events: readonly ChatEvent[]): number | undefined;
  /** The calls that a reply with no native ones holds in its text, and the files for which it only offers code. */
  callsIn?(text: string, context: ReadContext): Promise<{ calls: Call[]; offered?: string[] }>;
  /** Rewrites a reply that made native calls in the form that was asked for. */
  restate?(completion: Completion): Completion;
  /** The answer that a reply with calls gives, if they went well. */
  answerOf(reply: ReplyEvent, results: ResultEvent[]): string | undefined;
}
