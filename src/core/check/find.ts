/** Finds the command that runs a project's tests, and recognises one when the model runs it. */
import { readQuietly } from "../context/attachments";
import { nodeManagerOf } from "../context/project-facts";
import { parseScript } from "../harness/shell-syntax";
import type { Shell, Workspace } from "../ports";
import { VIRTUALENV_NAMES } from "../text/dependencies";
import { parentOf } from "../tools/files";
import { isRecord, parseJson } from "../util";

const BY_FILE = {
  "Cargo.toml": "cargo test",
  "go.mod": "go test ./...",
  gradlew: "./gradlew test",
  mvnw: "./mvnw -q test",
  "pom.xml": "mvn -q test",
  "deno.json": "deno test",
};
const PYTHON_TEST = /(^|\/)(test_\w+|\w+_test)\.py$/;

interface Project {
  workspace: Workspace;
  has(path: string): boolean;
  read(path: string): Promise<string>;
  isWindows: boolean;
  /** The Python environment that commands run in. */
  active?: string;
}

/** The test command of the project at the workspace's root, with its package manager or virtualenv. */
export async function findCheck(
  workspace: Workspace,
  dialect: Shell["dialect"],
  active?: string,
): Promise<string | undefined> {
  const project: Project = {
    workspace,
    has(path) {
      try {
        return workspace.kindOf(workspace.resolve(path)) !== undefined;
      } catch {
        return false;
      }
    },
    read: async (path) => (await readQuietly(path, { workspace, isProtected: () => false })) ?? "",
    isWindows: dialect === "powershell",
    active,
  };
  return (
    (await nodeCheck(project)) ??
    Object.entries(BY_FILE).find(([file]) => project.has(file))?.[1] ??
    (await pythonCheck(project)) ??
    (/^test\s*:/m.test(await project.read("Makefile")) ? "make test" : undefined)
  );
}

async function nodeCheck({ has, read }: Project): Promise<string | undefined> {
  const manifest = parseJson(await read("package.json"));
  if (!isRecord(manifest) || !isRecord(manifest.scripts)) return undefined;
  const { test } = manifest.scripts;
  if (typeof test !== "string" || !test.trim() || test.includes("no test specified")) return undefined;
  const manager = nodeManagerOf(manifest, has);
  // `bun test` is Bun's own runner, not the script.
  return manager === "bun" ? "bun run test" : `${manager} test`;
}

async function pythonCheck({ workspace, has, read, isWindows, active }: Project): Promise<string | undefined> {
  const settings = await Promise.all(["pyproject.toml", "setup.cfg", "tox.ini"].map(read));
  const namesPytest = has("pytest.ini") || has("conftest.py") || settings.some((text) => text.includes("pytest"));
  const listed = await Promise.all(
    [".", "tests", "test"]
      .filter(has)
      .map((folder) => workspace.list(workspace.resolve(folder), folder === "." ? 1 : 3)),
  );
  const first = listed.flatMap(({ items }) => items).find(({ path }) => PYTHON_TEST.test(path))?.path;
  if (!first && !namesPytest) return undefined;

  const virtualenv = VIRTUALENV_NAMES.find((folder) => has(`${folder}/pyvenv.cfg`) && folder === (active ?? folder));
  const programs = `${virtualenv ?? active}/${isWindows ? "Scripts" : "bin"}`;
  const manager = has("uv.lock") ? "uv run python" : has("poetry.lock") ? "poetry run python" : undefined;
  const python = virtualenv ? `${programs}/python` : (manager ?? (isWindows ? "python" : "python3"));
  const hasPytest = namesPytest || has(`${programs}/pytest${isWindows ? ".exe" : ""}`);
  if (hasPytest || !first || !/^(import|from) unittest\b/m.test(await read(first))) return `${python} -m pytest`;
  // unittest looks only inside packages, unless it is told the folder.
  const folder = parentOf(first);
  const isFound = folder === "." || has(`${folder}/__init__.py`) || !/^[\w/-]+$/.test(folder);
  return `${python} -m unittest${isFound ? "" : ` discover -s ${folder}`}`;
}

const TEST_COMMAND =
  /^(?:(?:npx|bunx|pnpm exec|uv run|poetry run|bundle exec) )?(?:(?:npm|pnpm|yarn|bun|deno) (?:run )?(?:test[\w:-]*|t)|(?:cargo|go|dotnet|swift|mix|make|mvnw?(?: -q)?|gradlew?|rake) test|pytest|tox|jest|vitest|mocha|rspec|phpunit|ctest|node --test|python[\d.]* (?:-\w )*-m (?:pytest|unittest)|(?:node|python[\d.]*|ruby|sh|bash) (?:-\w )*(?:\S*[/._-])?tests?(?:[/._-]\S*)?\.\w+)(?: |$)/;

/** A pipe or `|| true` would hide the tests' exit code, so only a plain command counts, perhaps after `cd`. */
export function isTestCommand(command: string): boolean {
  if (/[|;\n]|--(help|version|collect-only|watch)\b/.test(command)) return false;
  // As Windows spells it, too: `.venv\Scripts\python.exe -m pytest`.
  const { commands, unparsed } = parseScript(command.replace(/\\(?=[\w.])/g, "/"));
  const [program = "", ...rest] = commands.at(-1)?.map(({ value }) => value) ?? [];
  const isAlone = commands.slice(0, -1).every(([first]) => first?.value === "cd");
  return (
    !unparsed && isAlone && TEST_COMMAND.test([program.replace(/^.*\/|\.(exe|cmd|bat|ps1)$/gi, ""), ...rest].join(" "))
  );
}
