import { mentioned, projectContext, type Sources } from "../context/attachments";
import { findSkills, invokedSkill, skillList } from "../context/skills";
import { lastOfType, type SetupEvent, type UserMessage } from "../events";
import { t } from "../l10n";
import { describeAsFunctions } from "../tools/code";
import { unlessAborted } from "../util";
import { noteLostVariables } from "./code-action";
import { recover } from "./recovery";
import type { Task } from "./task";
import { windowOf } from "./window";

/** Opens a task in the chat. An unchanged prompt is not recorded again. */
export function beginTask(task: Task, system: string, message: UserMessage): void {
  const { chat, tools, mode, settings } = task;
  recover(chat);
  const specs = tools.filter((tool) => tool.kind !== "code").map((tool) => tool.spec);
  const setup: SetupEvent =
    settings.actions === "code"
      ? { type: "setup", system: `${system}\n${describeAsFunctions(specs)}`, tools: [] }
      : { type: "setup", system, tools: specs };
  const last = lastOfType(chat.events, "setup");
  if (last?.system !== setup.system || JSON.stringify(last.tools) !== JSON.stringify(setup.tools)) chat.add(setup);
  const wasReadOnly = lastOfType(chat.events, "task")?.mode === "readOnly";
  chat.add({ type: "task", mode, ...message });
  if (wasReadOnly && mode === "agent") chat.add({ type: "note", text: "Read-only mode is now off." });
  noteLostVariables(task);
}

/** Adds the files that a message names and, when it opens a task, what the model should know of the project. */
export async function withContext(
  task: Task,
  message: UserMessage,
  { warn, folders, opensTask }: { warn: Sources["warn"]; folders: string[]; opensTask: boolean },
): Promise<UserMessage> {
  const window = await unlessAborted(windowOf(task), task.signal);
  if (!window) return { ...message, attachments: [] };
  const { workspace, outputs, chat, permissions } = task;
  const sources: Sources = {
    workspace,
    outputs,
    events: chat.events,
    limit: window.limit,
    guards: (place) => permissions.guards(place),
    warn,
  };
  const skills = await findSkills(folders, sources);
  const project = opensTask ? [...(await projectContext(folders, sources)), ...skillList(skills, sources)] : [];
  const skill = invokedSkill(message.text, skills);
  const follow = skill ? `\n\n${t("Follow the skill {0}", `@"${skill.path}"`)}` : "";
  // A message that is retried, recalled or edited has it already.
  const text = message.text.includes(follow) ? message.text : message.text + follow;
  return { ...message, text, attachments: [...project, ...(await mentioned(text, message.attachments, sources))] };
}
