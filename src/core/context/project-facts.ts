/** What a model would otherwise spend its first requests on: the branch, work in progress, and how things are run. */
import { isDependency } from "../paths/dependencies";
import { existingFile } from "../paths/references";
import { isRecord, oneLine, parseJson } from "../util";
import { readQuietly, type Sources } from "./attachments";

const NODE_LOCKS = { "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun" };
const PYTHON_LOCKS = { "uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", Pipfile: "pipenv" };
const MAX_NAMED = 10;

export function nodeManagerOf(manifest: Record<string, unknown>, has: (path: string) => boolean): string {
  const declared = /^(npm|pnpm|yarn|bun)@/.exec(String(manifest.packageManager))?.[1];
  return declared ?? Object.entries(NODE_LOCKS).find(([file]) => has(file))?.[1] ?? "npm";
}

/** A line for each thing that is known about the workspace folder whose paths start with `prefix`. */
export async function projectFacts(prefix: string, sources: Sources): Promise<string> {
  const { workspace, git, shell, isProtected } = sources;
  const root = workspace.resolve(prefix || ".");
  const pathOf = (name: string): string => (prefix ? `${prefix}/${name}` : name);
  const has = (name: string): boolean => existingFile(workspace, pathOf(name)) === pathOf(name);
  const [status, virtualenv, json = ""] = await Promise.all([
    git.status(root),
    shell.virtualenv(root),
    readQuietly(pathOf("package.json"), sources),
  ]);
  const manifest = parseJson(json);
  const managers = [
    ...(isRecord(manifest) ? [nodeManagerOf(manifest, has)] : []),
    ...Object.entries(PYTHON_LOCKS).flatMap(([file, name]) => (has(file) ? name : [])),
  ];
  const scripts = isRecord(manifest) && isRecord(manifest.scripts) ? Object.keys(manifest.scripts) : [];
  // In a repository with thousands, only the ones that may be named are worth a look.
  const changed = status?.changed.filter(
    (path, index) => index > 10 * MAX_NAMED || !(isProtected(path.replace(/\/$/, "")) || isDependency(path)),
  );
  const lines = [
    status && `Git branch: ${oneLine(status.branch, 100)}`,
    changed?.length && `Uncommitted: ${some(changed.slice(0, 10 * MAX_NAMED), changed.length)}`,
    managers.length && `Package manager: ${managers.join(", ")}`,
    scripts.length && `Scripts: ${some(scripts, scripts.length)}`,
    virtualenv && `Python: the environment ${virtualenv} is active in commands`,
  ];
  return lines.filter(Boolean).join("\n");
}

function some(names: string[], total: number): string {
  const named = names.slice(0, MAX_NAMED).map((name) => oneLine(name, 100));
  return named.join(", ") + (total > named.length ? ` and ${total - named.length} more` : "");
}
