import { t } from "../l10n";
import type { ActionsKind } from "../log/events";

/** Reads a file of a prompts folder. Undefined when it is not there. */
export type PromptFolder = (name: string) => Promise<string | undefined>;

export interface Environment {
  /** Such as "VS Code". */
  host: string;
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

function describe({ host, os, shell, folders }: Environment): string {
  const workspace =
    folders.length === 1
      ? `Workspace: ${folders[0]?.path}; paths are relative to it.`
      : `Workspace folders: ${folders.map(({ name, path }) => `${name} (${path})`).join(", ")}. Start each path with its folder's name.`;
  return `You run in ${host}. OS: ${os}. Shell: ${shell}. ${workspace}`;
}

/** How to act by text or by code is the runtime's own protocol, so a prompts folder does not replace those parts. */
export async function systemPrompts(
  folders: { custom?: PromptFolder; bundled: PromptFolder },
  environment: Environment,
  warn: (text: string) => void,
): Promise<Record<ActionsKind, string>> {
  const custom = folders.custom ? await loadParts(folders.custom, warn) : [];
  if (folders.custom && !custom.length)
    warn(t("myagent.promptsDirectory has no 00-seq.txt that names a part, so the bundled prompt is used."));
  const parts = custom.length ? custom : await loadParts(folders.bundled, warn);
  const general = [...parts, describe(environment)].join(SEPARATOR);
  const [byText = "", byCode = ""] = await Promise.all(["text-actions.txt", "code-actions.txt"].map(folders.bundled));
  // The bundled prompt is about calling tools, which would only mislead a model that has none.
  const beforeText = custom.length ? general : environment.folders.length > 1 ? describe(environment) : "";
  return { tools: general, text: `${beforeText}\n\n${byText}`.trim(), code: `${general}\n\n${byCode.trim()}` };
}
