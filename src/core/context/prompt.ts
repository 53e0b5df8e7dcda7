import { t } from "../l10n";

/** Reads a file of a prompts folder. Undefined when it is not there. */
export type PromptFolder = (name: string) => Promise<string | undefined>;

export interface Environment {
  os: string;
  shell: string;
  folders: { name: string; path: string }[];
}

const SEQUENCE = "00-seq.txt";
const SEPARATOR = "\n\n---\n\n";

async function loadParts(read: PromptFolder, warn: (text: string) => void): Promise<string[]> {
  const ids = ((await read(SEQUENCE)) ?? "").split(/\r\n?|\n/).map((line) => line.replace(/#.*/, "").trim());
  const parts: string[] = [];
  for (const id of ids.filter(Boolean)) {
    // An id is a name, never a path: a cloned repository may own this folder.
    const text = /[\\/]/.test(id) ? undefined : await read(`${id}.txt`);
    if (text === undefined) warn(t("The prompt part {0} is missing, and was skipped.", `${id}.txt`));
    else if (text.trim()) parts.push(text.trim().replace(/\r\n?/g, "\n"));
  }
  return parts;
}

function describe({ os, shell, folders }: Environment): string {
  const workspace =
    folders.length === 1
      ? `Workspace: ${folders[0]?.path}; paths are relative to it.`
      : `Workspace folders: ${folders.map(({ name, path }) => `${name} (${path})`).join(", ")}. Start each path with its folder's name.`;
  return `OS: ${os}. Shell: ${shell}. ${workspace}`;
}

export async function systemPrompt(
  folders: { custom?: PromptFolder; bundled: PromptFolder },
  environment: Environment,
  warn: (text: string) => void,
): Promise<string> {
  let parts = folders.custom ? await loadParts(folders.custom, warn) : [];
  if (!parts.length) {
    if (folders.custom)
      warn(t("myagent.promptsDirectory has no 00-seq.txt that names a part, so the bundled prompt is used."));
    parts = await loadParts(folders.bundled, warn);
  }
  return [...parts, describe(environment)].join(SEPARATOR);
}
