/** Skills cost a line each until the model, or the user with /name, asks for one. */
import type { Attachment } from "../log/events";
import { baseName, parentOf } from "../paths/names";
import type { HomeSkills, TextFile } from "../ports/workspace";
import { linesOf } from "../text/lines";
import { escapeRegExp, fingerprint, messageOf, oneLine } from "../util";
import { cut, type Sources } from "./attachments";
import { headOf } from "./bound";
import { standingAttachments } from "./recap";

export interface Skill {
  name: string;
  description: string;
  path: string;
  text: string;
  /** The model is not told of it. */
  isManual: boolean;
  parameters: string[];
}

/** In a workspace folder, and in the home folder. */
export const SKILL_FOLDERS = [".agents/skills", ".claude/skills"];
const MAX_SKILLS = 50;
const LABEL = "skills";
/** Of the window. */
const [LIST_SHARE, SKILL_SHARE] = [0.15, 0.3];

type Files = Pick<Sources, "workspace" | "isProtected"> & { homeSkills: HomeSkills; warn?: Sources["warn"] };

/** `folders` prefix each workspace folder's paths. Of two skills with one name, the first found counts. */
export async function findSkills(folders: string[], files: Files): Promise<Skill[]> {
  const homes = folders.flatMap((prefix) => SKILL_FOLDERS.map((each) => (prefix ? `${prefix}/${each}` : each)));
  const own = (await Promise.all(homes.map((home) => pathsIn(home, files)))).flat();
  const skills = new Map<string, Skill>();
  for (const path of [...own, ...files.homeSkills.list()]) {
    const warn = (problem: string): void => files.warn?.(`${path}: ${problem}`);
    const file = await read(path, files).catch((error) => warn(messageOf(error)));
    if (!file) continue;
    const { frontMatterOf } = await import("./front-matter");
    const { name, description = "", isManual, parameters, problems } = frontMatterOf(file.text);
    const id = oneLine(name || parentOf(path).replace(/^.*\//, ""), 64).replaceAll(" ", "-");
    if (skills.has(id)) continue;
    skills.set(id, { name: id, description: oneLine(description, 1024), path, text: file.text, isManual, parameters });
    if (problems.length) warn(problems.join(" "));
  }
  return [...skills.values()];
}

async function pathsIn(home: string, { workspace }: Files): Promise<string[]> {
  const folders = await listQuietly(home, workspace);
  const files = await Promise.all(folders.map(async (folder) => skillFileAmong(await listQuietly(folder, workspace))));
  return files.flatMap((path) => path ?? []).sort();
}

async function listQuietly(folder: string, workspace: Files["workspace"]): Promise<string[]> {
  try {
    const { items } = await workspace.list(workspace.resolve(folder), 1, { ignored: true });
    return items.map(({ path }) => `${folder}/${baseName(path)}`);
  } catch {
    return [];
  }
}

/** In any letter case, as a Mac or Windows would find it. Capitals sort first, so SKILL.md wins over another. */
export function skillFileAmong(paths: string[]): string | undefined {
  return paths.toSorted().find((path) => baseName(path).toLowerCase() === "skill.md");
}

async function read(path: string, { workspace, homeSkills, isProtected }: Files): Promise<TextFile | undefined> {
  const inHome = homeSkills.resolve(path);
  const place = inHome ?? workspace.resolve(path);
  return isProtected(place) ? undefined : (inHome ? homeSkills : workspace).read(place);
}

/** Nothing when the model already has this list. */
export function skillList(skills: Skill[], sources: Pick<Sources, "events" | "limit">): Attachment[] {
  const known = standingAttachments(sources.events).get(LABEL);
  const lines = skills
    .filter(({ isManual }) => !isManual)
    .slice(0, MAX_SKILLS)
    .map(({ name, description, path }) => `${name} (${path}): ${description}`);
  // A file that the model reads is shown as it is.
  const aboutFolder = skills.some(({ text }) => text.includes("CLAUDE_SKILL_DIR"))
    ? " CLAUDE_SKILL_DIR is that file's folder."
    : "";
  const all = lines.length
    ? [`When one fits the task, read its file first.${aboutFolder}`, ...lines].join("\n")
    : "There are none now.";
  const text = headOf(all, { tokens: sources.limit * LIST_SHARE, characters: Number.POSITIVE_INFINITY });
  return (known || lines.length) && known?.text !== text ? [{ label: LABEL, text, standing: true }] : [];
}

/** The skill that a message starts with, as `/name`. */
export function invokedSkill(text: string, skills: Skill[]): Skill | undefined {
  const name = /^\s*\/(\S+)/.exec(text)?.[1];
  return skills.find((skill) => skill.name === name);
}

/** `variables` are those written as `${NAME}`. */
export function skillAttachment(
  skill: Skill,
  message: string,
  variables: Record<string, string>,
  sources: Sources,
): Attachment {
  const { path, text } = skill;
  const lines = linesOf(filledIn(skill, message.replace(/^\s*\S+/, "").trim(), variables));
  const whole = { text: lines.join("\n"), page: { first: 1, total: lines.length } };
  return { label: path, text: cut(whole, SKILL_SHARE, sources), seen: { path, hash: fingerprint(text) } };
}

/** By Claude Code's rules, and in one pass, so that a `$1` in what the user wrote stays as it is. */
export function filledIn(
  { text, parameters }: Pick<Skill, "text" | "parameters">,
  given: string,
  variables: Record<string, string>,
): string {
  const quoted = /"([^"]*)"|(?<![\p{L}\d])'([^']*)'/gu;
  const words = (given.match(new RegExp(`(?:${quoted.source}|\\S)+`, "gu")) ?? []).map((word) =>
    word.replace(quoted, "$1$2"),
  );
  const names = parameters.map((name) => `|${escapeRegExp(name)}(?![\\p{L}\\d_])`).join("");
  const placeholder = new RegExp(String.raw`\$\{(\w+)\}|(\\{0,2})\$(ARGUMENTS\[\d+\]|ARGUMENTS\b|\d+${names})`, "gu");
  return text.replace(placeholder, (whole, variable: string | undefined, escapes: string, name: string) => {
    if (variable) return Object.hasOwn(variables, variable) ? (variables[variable] ?? whole) : whole;
    if (escapes.length === 1) return `$${name}`;
    if (name === "ARGUMENTS") return escapes + given;
    if (parameters.includes(name)) return escapes + (words[parameters.indexOf(name)] ?? "");
    const word = words[Number(name.replace(/\D/g, ""))];
    return word === undefined ? whole : escapes + word;
  });
}
