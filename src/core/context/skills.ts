/** Skills cost a line each until the model, or the user with /name, asks for one. */
import type { Attachment } from "../events";
import { oneLine } from "../util";
import { readQuietly, type Sources } from "./attachments";
import { standingAttachments } from "./recap";

export interface Skill {
  name: string;
  description: string;
  path: string;
}

const HOMES = [".agents/skills", ".claude/skills"];
const MOST_SKILLS = 50;
const LABEL = "skills";

type Files = Pick<Sources, "workspace" | "isProtected">;

/** `folders` prefix each workspace folder's paths. Of two skills with one name, the first found counts. */
export async function findSkills(folders: string[], files: Files): Promise<Skill[]> {
  const skills = new Map<string, Skill>();
  for (const home of folders.flatMap((prefix) => HOMES.map((each) => (prefix ? `${prefix}/${each}` : each)))) {
    for (const folder of await foldersIn(home, files)) {
      const path = `${folder}/SKILL.md`;
      const text = await readQuietly(path, files);
      if (text === undefined) continue;
      const { frontMatterOf } = await import("./front-matter");
      const { name, description } = frontMatterOf(text);
      const id = oneLine(String(name || folder.slice(folder.lastIndexOf("/") + 1)), 64).replaceAll(" ", "-");
      if (!skills.has(id)) skills.set(id, { name: id, description: oneLine(String(description ?? ""), 1024), path });
    }
  }
  return [...skills.values()];
}

async function foldersIn(home: string, { workspace }: Files): Promise<string[]> {
  try {
    const { items } = await workspace.list(workspace.resolve(home), 1, { ignored: true });
    return items.map(({ path }) => path).sort();
  } catch {
    return [];
  }
}

/** Nothing when the model already has this list. */
export function skillList(skills: Skill[], { events }: Pick<Sources, "events">): Attachment[] {
  const known = standingAttachments(events).get(LABEL);
  const lines = skills.slice(0, MOST_SKILLS).map(({ name, description, path }) => `${name} (${path}): ${description}`);
  const text = lines.length
    ? ["When one fits the task, read its file first.", ...lines].join("\n")
    : "There are none now.";
  return (known || lines.length) && known?.text !== text ? [{ label: LABEL, text, standing: true }] : [];
}

/** The skill that a message starts with, as `/name`. */
export function invokedSkill(text: string, skills: Skill[]): Skill | undefined {
  const name = /^\s*\/(\S+)/.exec(text)?.[1];
  return skills.find((skill) => skill.name === name);
}
