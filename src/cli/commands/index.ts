/** The commands that begin with a slash. */
import { reviewChanges } from "../../agent/git-commands";
import { addSummary } from "../../agent/summary";
import { describeFill } from "../../core/context/meter";
import type { Skill } from "../../core/context/skills";
import { t } from "../../core/l10n";
import { oneLine } from "../../core/util";
import type { Session } from "../session";
import { commit, showChanges } from "./changes";
import { exportChat, resume, startNew } from "./chats";
import { switchMode, switchModel, switchReasoning } from "./model";
import { revert } from "./revert";

export interface Command {
  name: string;
  /** What may follow the name. */
  takes?: string;
  description: string;
  /** It may be given while a task runs. */
  isHarmless?: boolean;
  /** Gives the exit status, unless that is 0. */
  run(session: Session, rest: string): Promise<number | undefined> | undefined;
}

/** The original program's words, which need no slash in a conversation. */
const BARE_WORDS = new Map([
  ["summary", "summary"],
  ["reset", "new"],
  ["revert", "revert"],
]);

const commands = (): Command[] => [
  { name: "help", description: t("List the commands and keys"), isHarmless: true, run: help },
  { name: "model", takes: "[NAME]", description: t("Switch the model or the profile"), run: switchModel },
  { name: "reasoning", takes: "[EFFORT]", description: t("Set how long the model thinks"), run: switchReasoning },
  { name: "mode", takes: "[MODE]", description: t("Switch between agent, readOnly and auto"), run: switchMode },
  { name: "new", description: t("Begin a new chat"), run: startNew },
  { name: "resume", takes: "[ID]", description: t("Go on with an earlier chat"), run: resume },
  { name: "diff", description: t("Show what this chat has changed"), isHarmless: true, run: showChanges },
  {
    name: "check",
    description: t("Run the project's tests"),
    run: (session) => session.finish(session.agent.click(t("Run {0}", "/check"), { kind: "check" })),
  },
  {
    name: "revert",
    description: t("Take back the last task's changes"),
    run: (session) => revert(session, session.agent),
  },
  {
    name: "undo-revert",
    description: t("Take back the last revert"),
    run: (session) => revert(session, session.agent, true),
  },
  {
    name: "context",
    description: t("Show what fills the model's window"),
    isHarmless: true,
    run: ({ agent, parts }) => void parts.terminal.line(describeFill(agent.chat.events).join("\n  ")),
  },
  {
    name: "summary",
    description: t("Show this chat's requests and tokens"),
    run: ({ agent }) => void addSummary(agent),
  },
  { name: "export", takes: "[FILE]", description: t("Save this chat as Markdown"), run: exportChat },
  { name: "compact", description: t("Summarise earlier steps to make room"), run: compact },
  {
    name: "review",
    takes: "[WISHES]",
    description: t("Have the uncommitted changes reviewed"),
    run: (session, wishes) => session.finish(reviewChanges(session.agent, wishes)),
  },
  { name: "commit", takes: "[WISHES]", description: t("Have a commit message written, and commit"), run: commit },
];

/** As in the sidebar, the user's own skill takes the place of /review or /commit. */
const givesWay = (name: string): boolean => name === "review" || name === "commit";

export function commandsWith(skills: Skill[]): Pick<Command, "name" | "takes" | "description">[] {
  const own = commands().filter(({ name }) => !givesWay(name) || !skills.some((skill) => skill.name === name));
  const others = skills.filter(({ name }) => !own.some((command) => command.name === name));
  return [
    ...own,
    { name: "exit", description: t("Leave") },
    ...others.map(({ name, description }) => ({ name, description: oneLine(description, 80) })),
  ];
}

/** Undefined for a task, which may begin with a skill's name or with a path. An unknown name has no `command`. */
export async function commandIn(
  text: string,
  takesBareWords: boolean,
  findSkills: () => Promise<Skill[]>,
): Promise<{ name: string; command?: Command; rest: string } | undefined> {
  const bare = takesBareWords ? BARE_WORDS.get(text.toLowerCase()) : undefined;
  const [, name = bare, rest = ""] = /^\/([\p{L}\d_-]+)(?:\s+(.*))?$/su.exec(text) ?? [];
  if (!name) return undefined;
  const command = commands().find((each) => each.name === name.toLowerCase());
  const mayBeSkill = !command || givesWay(name);
  if (mayBeSkill && (await findSkills()).some((skill) => skill.name === name)) return undefined;
  if (command && rest && !command.takes) throw new Error(t("Nothing may follow {0}.", `/${name}`));
  return { name: `/${name}`, command, rest };
}

async function help(session: Session): Promise<undefined> {
  const { terminal } = session.parts;
  for (const { name, takes = "", description } of commandsWith(await session.skills()))
    terminal.line(`${`/${name} ${takes}`.padEnd(20)} ${description}`);
  terminal.line(
    t("Enter sends, also during a task. Ctrl+J starts a new line. Up recalls a message, and Tab completes."),
    "dim",
  );
  terminal.line(t("Esc stops the task. Ctrl+C clears the input, and twice leaves."), "dim");
}

async function compact(session: Session): Promise<number> {
  const { agent, parts } = session;
  const from = agent.chat.events.length;
  const status = await session.finish(agent.compact().then(() => undefined));
  const done = agent.chat.events.slice(from).findLast((event) => event.type === "compaction");
  if (done)
    parts.terminal.line(
      t("The latest compaction went from about {0} to {1} tokens.", done.tokens.before, done.tokens.after),
    );
  return status;
}
