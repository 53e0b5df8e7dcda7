import { expect, test } from "vitest";
import { Projects } from "../../../../src/core/check/projects";
import { DiskWorkspace } from "../../../../src/system/files/workspace";
import { scratch } from "../../scratch.mjs";

const SCRIPTS = '{ "scripts": { "test": "x" } }';
const UNITTEST = "import unittest\n";
const shell = { dialect: "posix", async virtualenv() {} };
const projectsOf = (files, ...roots) =>
  new Projects(new DiskWorkspace(scratch(files).open(...(roots.length ? roots : ["."]))), shell);
const spelt = (checks) => checks.map(({ command, cwd }) => (cwd ? `${cwd}: ${command}` : command)).join("; ");

test.each([
  [{ "package.json": SCRIPTS }, "npm test"],
  [{ "package.json": `\ufeff${SCRIPTS}\r\n`, "pnpm-lock.yaml": "" }, "pnpm test"],
  [{ "package.json": SCRIPTS, "bun.lock": "" }, "bun run test"],
  [{ "package.json": '{ "packageManager": "yarn@4.0.0", "scripts": { "test": "x" } }' }, "yarn test"],
  [{ "package.json": '{ "scripts": { "test": "echo no test specified" } }' }, ""],
  [{ "deno.json": "{}" }, "deno test"],
  [{ "Cargo.toml": "", "go.mod": "" }, "cargo test; go test ./..."],
  [{ "tests/test_a.py": "", ".venv/pyvenv.cfg": "" }, ".venv/bin/python -m pytest"],
  [{ "pyproject.toml": "[tool.pytest]", "uv.lock": "" }, "uv run python -m pytest"],
  [{ "shop/__init__.py": "", "shop/tests/__init__.py": "", "shop/tests/test_a.py": UNITTEST }, "python3 -m unittest"],
  [{ "a_test.py": UNITTEST }, "python3 -m unittest discover -p '*_test.py'"],
  [
    { "tests/api/test_a.py": UNITTEST, "tests/my unit/test_b.py": UNITTEST },
    "python3 -m unittest discover -s tests/api; python3 -m unittest discover -s 'tests/my unit'",
  ],
  [{ Makefile: "test: all\n" }, "make test"],
  [{ "pyproject.toml": "", "a.py": "" }, ""],
])("at the root of %j: %s", async (files, wanted) => {
  expect(spelt(await projectsOf(files).atRoot())).toBe(wanted);
});

const TWO_LANGUAGES = { "package.json": SCRIPTS, "pytest.ini": "" };
const MONOREPO = {
  "package.json": SCRIPTS,
  "pnpm-lock.yaml": "",
  "own/package.json": SCRIPTS,
  "own/esm/package.json": '{ "type": "module" }',
  "shared/package.json": '{ "name": "shared" }',
  "shared/a.test.js": "",
  "bare/package.json": '{ "name": "bare" }',
};
const TEST_PROJECT =
  '<PackageReference Include="Microsoft.NET.Test.Sdk" /><ProjectReference Include="../Lib/Lib.csproj" />';

test.each([
  [TWO_LANGUAGES, "src/a.ts", "npm test", true],
  [TWO_LANGUAGES, "src/a.py", "python3 -m pytest", true],
  [TWO_LANGUAGES, "README.md", "npm test", true],
  [TWO_LANGUAGES, "tool/main.go", "npm test", false],
  [MONOREPO, "own/esm/a.js", "own: pnpm test", true],
  [MONOREPO, "shared/a.js", "pnpm test", true],
  [MONOREPO, "bare/a.js", "pnpm test", false],
  [{ "api/tests/unit/test_a.py": "" }, "api/tests/unit/test_a.py", "api: python3 -m pytest", true],
  [{ "Cargo.toml": "[workspace]\n", "a/Cargo.toml": "" }, "a/src/lib.rs", "cargo test --workspace", true],
  [{ "settings.gradle.kts": "", "app/build.gradle.kts": "" }, "app/src/A.kt", "gradle test", true],
  [{ "pom.xml": "<modules>", mvnw: "", "a/pom.xml": "" }, "a/src/A.java", "./mvnw -q test", true],
  [
    { "x/My Shop.sln": "", "x/Top.csproj": "", "x/Lib/Lib.csproj": "" },
    "x/Lib/A.cs",
    "x: dotnet test 'My Shop.sln'",
    true,
  ],
  [{ "Lib/Lib.csproj": "", "T/T.csproj": TEST_PROJECT }, "Lib/A.cs", "Lib: dotnet test ../T/T.csproj", true],
  [{ Makefile: "test:\n" }, "a.js", "make test", true],
  [{}, "a.js", "", false],
])("in %j, %s is checked by %s", async (files, path, wanted, isCovered) => {
  const coverage = await projectsOf(files).coverageOf(path);
  expect([spelt(coverage.checks), coverage.isCovered]).toEqual([wanted, isCovered]);
});

test("the outermost projects beneath a root that has none", async () => {
  const files = {
    "a/package.json": SCRIPTS,
    "a/b/package.json": SCRIPTS,
    "node_modules/c/package.json": SCRIPTS,
    "s/d/go.mod": "",
  };
  expect(spelt(await projectsOf(files).beneathRoot())).toBe("a: npm test; s/d: go test ./...");
});

test("a file of one workspace folder is not checked by another's tests", async () => {
  const projects = projectsOf({ "one/package.json": SCRIPTS, "two/a.js": "" }, "one", "two");
  expect([spelt(await projects.atRoot()), (await projects.coverageOf("two/a.js")).checks]).toEqual([
    "one: npm test",
    [],
  ]);
});
