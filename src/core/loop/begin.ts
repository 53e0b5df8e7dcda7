import { windowOf } from "../ask/window";
import { screenMessage } from "../call/hooks/messages";
import { sandboxNote } from "../call/sandbox-hint";
import { mentioned, type Sources } from "../context/attachments";
import { pagesNamedIn } from "../context/pages";
import { projectContext } from "../context/project";
import { standingAttachments } from "../context/recap";
import { findSkills, invokedSkill, type Skill, skillAttachment, skillList } from "../context/skills";
import { t } from "../l10n";
import type { UserMessage } from "../log/events";
import { lastOfType } from "../log/queries";
import { parentOf } from "../paths/names";
import { chooseProtocol, setUp } from "../protocols/choose";
import { protocolOf } from "../protocols/index";
import { unlessAborted } from "../util";
import { recover } from "./recovery";
import type { Task } from "./task";

interface Context {
  warn: Sources["warn"];
  /** For trouble with a file, which would be the same with each message. */
  warnOnce?: Sources["warn"];
  folders: string[];
  opensTask: boolean;
  /** The message only says what was clicked. */
  isClick?: boolean;
}

/** Opens a task in the chat, with the way of acting that suits its model. */
export async function beginTask(task: Task, message: UserMessage, context?: Omit<Context, "opensTask">): Promise<void> {
  const { chat, mode } = task;
  recover(chat);
  const { kind, notice } = chooseProtocol(task, await unlessAborted(task.model.traits(), task.signal));
  setUp(task, kind);
  const screened = context?.isClick ? { message, events: [] } : await screenMessage(task, message, true);
  const whole = context ? await withContext(task, screened.message, { ...context, opensTask: true }) : screened.message;
  const lastMode = lastOfType(chat.events, "task")?.mode;
  chat.add({ type: "task", mode, ...whole });
  for (const event of screened.events) chat.add(event);
  if (notice) chat.add({ type: "notice", level: "info", text: notice });
  if (lastMode === "readOnly" && mode !== "readOnly") chat.add({ type: "note", text: "Read-only mode is now off." });
  // A small model takes any word about commands as a reason to run one.
  if (task.permissions.hasSandbox && lastMode !== "auto" && kind !== "text")
    chat.add({ type: "note", text: sandboxNote(task) });
  if (lastMode === "auto" && mode === "agent") chat.add({ type: "note", text: "Commands no longer run in a sandbox." });
  protocolOf(chat.events).onTaskStart?.(chat, task.interpreter);
}

/** Adds the files that a message names and, when it opens a task, what the model should know of the project. */
export async function withContext(
  task: Task,
  message: UserMessage,
  { warn, warnOnce = warn, folders, opensTask }: Context,
): Promise<UserMessage> {
  const window = await unlessAborted(windowOf(task), task.signal);
  if (!window) return { ...message, attachments: [], heldBack: message.attachments };
  const { workspace, outputs, chat, permissions, git, shell, homeSkills } = task;
  const sources: Sources = {
    workspace,
    outputs,
    git,
    shell,
    events: chat.events,
    limit: window.limit,
    numbersLines: protocolOf(chat.events).numbersLines,
    isProtected: permissions.isProtected,
    warn,
  };
  const skills = await findSkills(folders, { ...sources, homeSkills, warn: opensTask ? warnOnce : undefined });
  const known = standingAttachments(chat.events);
  const instructions = task.serverInstructions.filter(({ label, text }) => known.get(label)?.text !== text);
  const project = opensTask
    ? [
        ...(await projectContext(folders, await task.outerRules(), sources)),
        ...skillList(skills, sources),
        ...instructions,
      ]
    : [];
  const skill = invokedSkill(message.text, skills);
  const follow = skill ? `\n\n${t("Follow the skill {0}", `@"${skill.path}"`)}` : "";
  // A message that is retried, recalled or edited has it already.
  const own = message.text.replace(follow, "");
  const attachments = [
    ...project,
    ...(skill ? [skillAttachment(skill, own, variablesFor(skill, task), sources)] : []),
    ...(await mentioned(own, message.attachments, sources)),
    ...(await pagesNamedIn({ ...message, text: own }, task.fetchPage, sources)),
  ];
  return { ...message, text: own + follow, attachments };
}

function variablesFor({ path }: Skill, { hooks }: Task): Record<string, string> {
  const absolute = (folder: string): string => hooks.absolute({ path: folder, named: folder });
  return { CLAUDE_SKILL_DIR: absolute(parentOf(path)), CLAUDE_PROJECT_DIR: absolute(".") };
}
