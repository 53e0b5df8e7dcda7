/** Runs a block of the model's code. Each tool call inside it takes the same path as any other. */

import type { Call, ResultEvent } from "../log/events";
import { needsAttention, newCallId } from "../log/queries";
import type { Evaluation } from "../ports/interpreter";
import { VARIABLES_GONE } from "../protocols/code";
import { functionName } from "../tools/code";
import type { Tool } from "../tools/tool";
import { isRecord, parseJson } from "../util";
import type { CallContext } from "./context";
import type { Effect } from "./effect";

export type PerformNested = (call: Call, followsRejection: boolean) => Promise<ResultEvent>;

const NOTHING_CALLED =
  "This block called none of the listed functions, so no file was read or changed. The project's code is in its files: read_file({path}) shows one, and edit_file({path, old_string, new_string}) changes it. If you are done, call final_answer(text).";

export async function runCode(task: CallContext, source: string, perform: PerformNested): Promise<Effect> {
  const { chat, interpreter, signal } = task;
  const tools = new Map(task.tools.filter((tool) => !tool.hidden).map((tool) => [functionName(tool.spec.name), tool]));
  const results: ResultEvent[] = [];
  const started = Date.now();
  /** For the user, which is not the code's time. */
  let waitedMs = 0;
  const callTool = async (name: string, json: string): Promise<string> => {
    const tool = tools.get(name);
    const call = { id: newCallId(chat.events), name: tool?.spec.name ?? name, ...argumentsOf(json, tool) };
    chat.add({ type: "call", call, by: "code" });
    const calledAt = Date.now();
    const result = await perform(
      call,
      results.some(({ isRejected }) => isRejected),
    );
    waitedMs += Date.now() - calledAt - result.ms;
    results.push(result);
    return result.text;
  };
  const evaluation = await interpreter.run(source, [...tools.keys()], callTool, signal);

  // An answer that was written before its own edit failed is not an answer yet.
  const changes = (result: ResultEvent): boolean =>
    task.tools.find(({ spec }) => spec.name === result.name)?.kind !== "read";
  const isBlind = results.some(
    (result) => changes(result) && needsAttention(result) && !evaluation.finalAnswer?.includes(result.text),
  );
  const finalAnswer = isBlind ? undefined : evaluation.finalAnswer;
  const error = evaluation.error && `ERROR: ${evaluation.error}${interpreter.hasVariables ? "" : ` ${VARIABLES_GONE}`}`;
  const held =
    evaluation.finalAnswer !== undefined &&
    (isBlind ? "Your answer was not given: see the results above." : "Your answer was given.");
  const text = observe(evaluation, results);
  // A weak model writes the code that the user asked for into its block, and believes the file changed.
  const isAstray = !results.length && !text && evaluation.finalAnswer === undefined && !signal.aborted;
  return {
    outcome: signal.aborted ? "interrupted" : error ? "error" : "ok",
    output: {
      text,
      footer: [error || held, isAstray && NOTHING_CALLED].filter(Boolean).join("\n") || undefined,
      images: results.flatMap((result) => result.images ?? []),
    },
    statesOutcome: true,
    ms: Date.now() - started - waitedMs,
    product: { finalAnswer },
  };
}

/** `read_file("a.txt")` can only mean the first argument. */
function argumentsOf(json: string, tool: Tool | undefined): Pick<Call, "arguments" | "malformed"> {
  const value = parseJson(json);
  const properties = tool?.spec.parameters.properties;
  const [first] = isRecord(properties) ? Object.keys(properties) : [];
  if (typeof value === "string" && first) return { arguments: JSON.stringify({ [first]: value }) };
  return { arguments: json, malformed: isRecord(value) ? undefined : true };
}

/** The code's output and its failed calls. If it gave no output, every call's result. */
function observe({ printed, value, finalAnswer }: Evaluation, results: ResultEvent[]): string {
  const out = [printed.trimEnd(), value && `[Last expression]\n${value}`].filter(Boolean).join("\n");
  const isSilent = !out.trim() && finalAnswer === undefined;
  const unseen = results.filter(
    (result) => (isSilent || needsAttention(result)) && !out.includes(result.text.trimEnd()),
  );
  return [out, ...unseen.map(({ name, text }) => `[${name} returned]\n${text}`)].filter(Boolean).join("\n");
}
