import type { Workspace } from "../ports";

/** A file at the workspace's root, what it must hold, and the command that it suggests. */
const SIGNS: [file: string, holds: RegExp, command: string][] = [
  ["package.json", /"test"\s*:\s*"(?![^\n]*no test specified)/, "npm test"],
  ["Cargo.toml", /^/, "cargo test"],
  ["go.mod", /^/, "go test ./..."],
  ...["pytest.ini", "conftest.py", "pyproject.toml", "setup.py", "tox.ini"].map((file): [string, RegExp, string] => [
    file,
    /^/,
    "pytest",
  ]),
];

/** The project's likely test command. It is only offered, never run unasked. */
export async function likelyCheck(workspace: Workspace): Promise<string | undefined> {
  for (const [name, holds, command] of SIGNS) {
    const file = await (async () => workspace.read(workspace.resolve(name)))().catch(() => undefined);
    if (file && holds.test(file.text)) return command;
  }
  const { items } = await workspace.list(workspace.resolve("."), 2);
  return items.some(({ path }) => /(^|\/)test_\w+\.py$/.test(path)) ? "pytest" : undefined;
}
