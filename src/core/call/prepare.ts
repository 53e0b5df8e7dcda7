/** Finds a call's tool, and has it work out what the call would do. */

import type { Call } from "../log/events";
import type { Action } from "../ports/action";
import { protocolOf, toolsOf } from "../protocols/index";
import { checkNotebook } from "../text/notebook-check";
import { signatureOf, type Tool } from "../tools/tool";
import { oneLine } from "../util";
import type { CallContext } from "./context";

export function toolNamed(task: CallContext, name: string | undefined): Tool | undefined {
  return toolsOf(task).find(({ spec }) => spec.name === name);
}

export function toolFor(task: CallContext, { name }: Call): Tool {
  const tool = toolNamed(task, name);
  if (tool) return tool;
  const offered = toolsOf(task).flatMap(({ hidden, spec }) => (hidden ? [] : spec.name));
  throw new Error(`There is no tool named ${name}. The tools are: ${offered.join(", ")}.`);
}

export async function prepare(task: CallContext, tool: Tool, call: Call): Promise<Action> {
  if (call.malformed)
    throw new Error(
      `The arguments were not a valid JSON object, so nothing ran. They were: ${oneLine(call.arguments, 200)}\nCall it as ${signatureOf(tool.spec)}.`,
    );
  const { workspace, parser, navigator, shell, outputs, chat, permissions, homeSkills, signal } = task;
  const action = await tool.prepare(JSON.parse(call.arguments), {
    workspace,
    parser,
    navigator,
    shell,
    outputs,
    events: chat.events,
    numbersLines: protocolOf(chat.events).numbersLines,
    isProtected: permissions.isProtected,
    homeSkills,
    signal,
  });
  for (const { place, before, after, deletes } of action.kind === "edit" ? action.files : [])
    if (!deletes) checkNotebook(place.path, before, after);
  return action;
}
