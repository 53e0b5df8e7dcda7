import { chooseActions, setUp } from "../actions/choose";
import { actionsOf } from "../actions/index";
import { windowOf } from "../ask/window";
import { sandboxNote } from "../call/sandbox-hint";
import { mentioned, projectContext, type Sources } from "../context/attachments";
import { findSkills, invokedSkill, skillList } from "../context/skills";
import { lastOfType, type UserMessage } from "../events";
import { t } from "../l10n";
import type { Task } from "../task";
import { unlessAborted } from "../util";
import { recover } from "./recovery";

interface Context {
  warn: Sources["warn"];
  folders: string[];
  opensTask: boolean;
}

/** Opens a task in the chat, with the way of acting that suits its model. */
export async function beginTask(task: Task, message: UserMessage, context?: Omit<Context, "opensTask">): Promise<void> {
  const { chat, mode } = task;
  recover(chat);
  const { kind, notice } = chooseActions(task, await unlessAborted(task.model.traits(), task.signal));
  setUp(task, kind);
  const whole = context ? await withContext(task, message, { ...context, opensTask: true }) : message;
  const lastMode = lastOfType(chat.events, "task")?.mode;
  chat.add({ type: "task", mode, ...whole });
  if (notice) chat.add({ type: "notice", level: "info", text: notice });
  if (lastMode === "readOnly" && mode !== "readOnly") chat.add({ type: "note", text: "Read-only mode is now off." });
  // A small model takes any word about commands as a reason to run one.
  if (task.permissions.hasSandbox && lastMode !== "auto" && kind !== "text")
    chat.add({ type: "note", text: sandboxNote(task) });
  if (lastMode === "auto" && mode === "agent") chat.add({ type: "note", text: "Commands no longer run in a sandbox." });
  actionsOf(chat.events).onTaskStart?.(chat, task.interpreter);
}

/** Adds the files that a message names and, when it opens a task, what the model should know of the project. */
export async function withContext(
  task: Task,
  message: UserMessage,
  { warn, folders, opensTask }: Context,
): Promise<UserMessage> {
  const window = await unlessAborted(windowOf(task), task.signal);
  if (!window) return { ...message, attachments: [] };
  const { workspace, outputs, chat, permissions, git } = task;
  const sources: Sources = {
    workspace,
    outputs,
    git,
    events: chat.events,
    limit: window.limit,
    numbersLines: actionsOf(chat.events).numbersLines,
    isProtected: permissions.isProtected,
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
