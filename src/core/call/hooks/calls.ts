/** The hooks before and after a call. They are given it in Claude Code's terms too, so that its scripts work unchanged. */

import type { Call, HookPoint } from "../../log/events";
import { type Action, placesIn } from "../../ports/action";
import type { Tool } from "../../tools/tool";
import { ellipsis, isRecord, parseJson } from "../../util";
import type { CallContext } from "../context";
import type { Effect } from "../effect";
import type { HookAnswer } from "./answer";
import { patternOf } from "./config";
import { runRecorded } from "./run";

const CLAUDE_NAMES: Record<string, string[]> = {
  run_command: ["Bash", "PowerShell"],
  read_file: ["Read"],
  search_files: ["Grep"],
  list_files: ["Glob", "LS"],
  write_file: ["Write"],
  edit_file: ["Edit", "MultiEdit"],
  ask_user: ["AskUserQuestion"],
};
/** The calls inside a code action are hooked one by one, and an answer has the Stop hook. */
const NEVER_HOOKED = ["code", "final_answer"];
const MAX_RESPONSE = 100_000;

interface Subject {
  tool: Tool;
  call: Call;
  action: Action;
}

/** A hook refuses the call, or wants the user asked. */
export interface Objection {
  blocks: boolean;
  reason: string;
}

export class CallHooks {
  /** For the model, with the call's result. */
  private readonly said = new Set<string>();

  constructor(
    private readonly task: CallContext,
    private readonly tool: Tool,
    private readonly call: Call,
  ) {}

  async before(action: Action): Promise<Objection | undefined> {
    const answers = await this.run("PreToolUse", action);
    const [strictest] = ["blocked", "asked"].flatMap((wanted) =>
      answers.filter(({ event }) => event.outcome === wanted),
    );
    return strictest && { blocks: strictest.event.outcome === "blocked", reason: strictest.reason };
  }

  /** Adds what the hooks say to a call's effect. It never throws, as the effect must be recorded. */
  async after(action: Action, effect: Effect): Promise<Effect> {
    const { output, outcome = output.failed ? "error" : "ok" } = effect;
    if (!this.task.hooks.all.length) return effect;
    const text = [output.text, ...(output.parts ?? []).map((part) => part.text), output.footer]
      .filter(Boolean)
      .join("\n");
    const response = { tool_response: responseOf(this.task, action, ellipsis(text, MAX_RESPONSE)) };
    const answers = outcome === "ok" ? await this.run("PostToolUse", action, response).catch(() => []) : [];
    const objections = answers.filter(({ event }) => event.outcome === "blocked");
    for (const { reason } of objections) this.said.add(reason || "It objects to this call.");
    const notes = [...this.said].map((words) => `From a hook: ${words}`);
    for (const { place, after, deletes } of answers.length && action.kind === "edit" ? action.files : []) {
      const file = deletes ? undefined : await this.task.workspace.read(place).catch(() => undefined);
      if (file && file.text !== after) notes.push(`${place.path} has changed since, perhaps by a hook's formatter.`);
    }
    const footer = [output.footer, ...notes].filter(Boolean).join("\n") || undefined;
    return { ...effect, output: { ...output, footer }, isObjectedTo: objections.length > 0 || undefined };
  }

  private async run(point: HookPoint, action: Action, more = {}): Promise<HookAnswer[]> {
    const answers = await runAll(this.task, point, { tool: this.tool, call: this.call, action }, more);
    for (const { context } of answers) if (context) this.said.add(context);
    return answers;
  }
}

async function runAll(
  task: CallContext,
  point: HookPoint,
  subject: Subject,
  more: Record<string, unknown>,
): Promise<HookAnswer[]> {
  const { tool, call } = subject;
  const answers: HookAnswer[] = [];
  for (const hook of task.hooks.all) {
    if (hook.point !== point || NEVER_HOOKED.includes(tool.spec.name)) continue;
    const [ours, theirs] = [[tool.spec.name, tool.ruledAs ?? ""].filter(Boolean), claudeNamesOf(subject)];
    // A script is told the name that its matcher uses. With no matcher, that of the place that it was set in.
    const names = hook.root ? [...theirs, ...ours] : [...ours, ...theirs];
    const tool_name = names.find((name) => patternOf(hook.matcher)?.test(name));
    for (const tool_input of tool_name ? inputsOf(task, point, subject) : []) {
      if (task.signal.aborted) break;
      const answer = await runRecorded(task, hook, { tool_name, tool_input, tool_use_id: call.id, ...more });
      answers.push(answer);
      if (point === "PreToolUse" && answer.event.outcome === "blocked") return answers;
    }
  }
  return answers;
}

/** With the fields that scripts for Claude Code read. A command's two streams are one here. */
function responseOf({ hooks }: Pick<CallContext, "hooks">, action: Action, text: string): object {
  if (action.kind === "command") return { text, stdout: text, stderr: "", interrupted: false, isImage: false };
  const [place] = placesIn(action);
  return { text, success: true, filePath: place && hooks.absolute(place) };
}

/** A hook on `Edit|Write` is meant to see every change to a file, whichever tool makes it. */
function claudeNamesOf({ tool: { spec, kind }, action }: Subject): string[] {
  if (kind === "external") return [`mcp__${spec.name}`];
  const notebook =
    kind === "edit" && placesIn(action).some(({ path }) => path.endsWith(".ipynb")) ? ["NotebookEdit"] : [];
  const creates = action.kind === "edit" && action.files.every(({ before }) => before === undefined);
  const byEffect = action.kind === "move" ? ["Edit", "Write"] : creates ? ["Write"] : ["Edit", "MultiEdit"];
  return [...(CLAUDE_NAMES[spec.name] ?? (kind === "edit" ? byEffect : [])), ...notebook];
}

/** Scripts expect one `file_path`, so a call with several files is shown to them once for each. */
function inputsOf(
  { hooks }: Pick<CallContext, "hooks">,
  point: HookPoint,
  { call, action }: Subject,
): Record<string, unknown>[] {
  const parsed = parseJson(call.arguments);
  const args = isRecord(parsed) ? parsed : {};
  if (action.kind === "command") return [{ ...args, command: action.command }];
  if (action.kind === "edit")
    return action.files.map(({ place, before, after }) => {
      const whole = before === undefined ? { content: after } : { old_string: before, new_string: after };
      return { ...("content" in args || "new_string" in args ? {} : whole), ...args, file_path: hooks.absolute(place) };
    });
  // A formatter would fail on a moved file's old name.
  const isMoved = action.kind === "move" && point === "PostToolUse";
  const places = isMoved
    ? [...action.files.map(({ from, to }) => to ?? from), ...(action.edits ?? []).map(({ place }) => place)]
    : placesIn(action);
  return places.length ? places.map((place) => ({ ...args, file_path: hooks.absolute(place) })) : [args];
}
