/** The kinds of project, and the commands that run their tests. To add one, add it to `PROJECT_KINDS`. */
import { nodeManagerOf } from "../context/project-facts";
import { VIRTUALENV_NAMES } from "../paths/dependencies";
import { parentOf } from "../paths/names";
import { isRecord, parseJson, unique } from "../util";

/** A folder of the workspace. All paths are from it. */
export interface Folder {
  path: string;
  parent?: Folder;
  has(path: string): boolean;
  /** Empty for a file that is missing or cannot be read. */
  read(path: string): Promise<string>;
  files(folder: string, depth: number): Promise<string[]>;
  /** Its own files and folders. */
  names(): Promise<string[]>;
  /** The Python environment that commands run in there, as a workspace path or an absolute one. */
  virtualenv(): Promise<string | undefined>;
  isWindows: boolean;
}

export interface ProjectKind {
  /** The files that only this kind's tests can cover. */
  files: RegExp;
  isProject(folder: Folder): boolean | Promise<boolean>;
  /** The projects beneath it are built and tested together, from there. */
  isWorkspace?(folder: Folder): boolean | Promise<boolean>;
  commands(folder: Folder): Promise<string[]>;
}

/** For both kinds of shell. A name that would need more than quotes is passed over by the callers' patterns. */
const quoted = (path: string): string => (/^[\w./-]+$/.test(path) ? path : `'${path}'`);
const isQuotable = (path: string): boolean => !/['‘’‚‛\n]|^-/.test(path);

const upFrom = (folder: Folder): Folder[] => [folder, ...(folder.parent ? upFrom(folder.parent) : [])];

async function manifestOf({ read }: Folder): Promise<Record<string, unknown>> {
  const manifest = parseJson(await read("package.json"));
  return isRecord(manifest) ? manifest : {};
}

const node: ProjectKind = {
  files: /\.([cm]?[jt]sx?|vue|svelte)$|(^|\/)package\.json$/,
  // A package.json with neither only sets the type of the modules beside it.
  isProject: async (folder) => ["name", "scripts"].some(Object.hasOwn.bind(null, await manifestOf(folder))),
  async commands(folder) {
    const { scripts } = await manifestOf(folder);
    const test = isRecord(scripts) && scripts.test;
    if (typeof test !== "string" || !test.trim() || test.includes("no test specified"))
      return folder.has("deno.json") ? ["deno test"] : [];
    // A monorepo names its package manager at the top.
    const manifests = await Promise.all(upFrom(folder).map(manifestOf));
    const hasAbove = (name: string): boolean => upFrom(folder).some((each) => each.has(name));
    const manager = nodeManagerOf(manifests.find(({ packageManager }) => packageManager) ?? {}, hasAbove);
    // `bun test` is Bun's own runner, not the script.
    return [manager === "bun" ? "bun run test" : `${manager} test`];
  },
};

const PYTHON_TEST = /(^|\/)(test_\w+|\w+_test|tests?)\.py$/;
const PYTHON_SETTINGS = ["pyproject.toml", "setup.cfg", "tox.ini"];

const python: ProjectKind = {
  files: /\.pyi?$|(^|\/)(pyproject\.toml|setup\.cfg|tox\.ini|pytest\.ini|requirements[\w-]*\.txt)$/,
  isProject: ({ has }) => [...PYTHON_SETTINGS, "setup.py", "pytest.ini", "Pipfile"].some(has),
  async commands(folder) {
    const { has, read, isWindows } = folder;
    // A package or a folder of tests is part of the project above it.
    const isPart = has("__init__.py") || /(^|\/)(tests?(\/|$)|src$)/.test(folder.path);
    if (isPart && folder.parent && !python.isProject(folder)) return [];
    const settings = await Promise.all(PYTHON_SETTINGS.map(read));
    const namesPytest = has("pytest.ini") || has("conftest.py") || settings.some((text) => text.includes("pytest"));
    const inner = (await folder.names()).filter((name) => /^(tests?|src)$/.test(name) || has(`${name}/__init__.py`));
    const listed = await Promise.all([folder.files(".", 1), ...inner.map((name) => folder.files(name, 4))]);
    const tests = listed.flat().filter((path) => PYTHON_TEST.test(path));
    if (!tests[0] && !namesPytest) return [];

    const active = await folder.virtualenv();
    const isActive = (name: string): boolean => !active || `./${active}`.endsWith(`${folder.path}/${name}`);
    const virtualenv = VIRTUALENV_NAMES.find((name) => has(`${name}/pyvenv.cfg`) && isActive(name));
    const programs = isWindows ? "Scripts" : "bin";
    const manager = has("uv.lock") ? "uv run python" : has("poetry.lock") ? "poetry run python" : undefined;
    const program = virtualenv ? `${virtualenv}/${programs}/python` : (manager ?? (isWindows ? "python" : "python3"));
    const pytest = `${programs}/pytest${isWindows ? ".exe" : ""}`;
    const hasPytest =
      namesPytest || (virtualenv ? has(`${virtualenv}/${pytest}`) : upFrom(folder).at(-1)?.has(`${active}/${pytest}`));
    if (hasPytest || !/^(import|from) unittest\b/m.test(await read(tests[0] ?? ""))) return [`${program} -m pytest`];
    return unique(tests.filter(isQuotable).map((test) => `${program} -m unittest${discoveryOf(test, folder)}`));
  },
};

/** unittest looks only inside packages, and only for `test*.py`, unless it is told otherwise. */
function discoveryOf(test: string, { has }: Folder): string {
  let start = parentOf(test);
  while (start !== "." && has(`${start}/__init__.py`)) start = parentOf(start);
  const options =
    (start === "." ? "" : ` -s ${quoted(start)}`) + (/(^|\/)test\w*\.py$/.test(test) ? "" : " -p '*_test.py'");
  return options && ` discover${options}`;
}

const isCargoWorkspace = async ({ read }: Folder): Promise<boolean> =>
  /^\[workspace[\].]/m.test(await read("Cargo.toml"));

const cargo: ProjectKind = {
  files: /\.rs$|(^|\/)Cargo\.(toml|lock)$/,
  isProject: ({ has }) => has("Cargo.toml"),
  isWorkspace: isCargoWorkspace,
  async commands(folder) {
    if (!folder.has("Cargo.toml")) return [];
    return [(await isCargoWorkspace(folder)) ? "cargo test --workspace" : "cargo test"];
  },
};

const go: ProjectKind = {
  files: /\.go$|(^|\/)go\.(mod|sum)$/,
  isProject: ({ has }) => has("go.mod"),
  commands: async ({ has }) => (has("go.mod") ? ["go test ./..."] : []),
};

const GRADLE_ROOT = ["gradlew", "settings.gradle", "settings.gradle.kts"];
const GRADLE = [...GRADLE_ROOT, "build.gradle", "build.gradle.kts"];

const jvm: ProjectKind = {
  files: /\.(java|kts?|scala|groovy|gradle)$|(^|\/)pom\.xml$/,
  isProject: ({ has }) => [...GRADLE, "pom.xml"].some(has),
  isWorkspace: async ({ has, read }) => GRADLE_ROOT.some(has) || (await read("pom.xml")).includes("<modules>"),
  async commands({ has }) {
    if (has("gradlew")) return ["./gradlew test"];
    if (has("mvnw") || has("pom.xml")) return [`${has("mvnw") ? "./mvnw" : "mvn"} -q test`];
    return GRADLE.some(has) ? ["gradle test"] : [];
  },
};

const [SOLUTION, DOTNET_PROJECT] = [/\.slnx?$/, /\.(cs|fs|vb)proj$/];
const namedLike = async (folder: Folder, pattern: RegExp): Promise<string[]> =>
  (await folder.names()).filter((name) => pattern.test(name) && isQuotable(name));

const dotnet: ProjectKind = {
  files: /\.(cs|fs|vb)(proj)?$|\.slnx?$/,
  isProject: async (folder) => (await folder.names()).some((name) => SOLUTION.test(name) || DOTNET_PROJECT.test(name)),
  isWorkspace: async (folder) => (await namedLike(folder, SOLUTION)).length > 0,
  async commands(folder) {
    const own = [...(await namedLike(folder, SOLUTION)), ...(await namedLike(folder, DOTNET_PROJECT))];
    const [first] = own;
    if (!first) return [];
    const isTests = (text: string): boolean => /Test\.Sdk|xunit|nunit|MSTest/i.test(text);
    // With no solution, a library's tests are a project elsewhere that refers to it.
    const others: string[] = [];
    const top = upFrom(folder).slice(0, 3).at(-1) ?? folder;
    for (const path of SOLUTION.test(first) || isTests(await folder.read(first)) ? [] : await top.files(".", 3)) {
      const text = DOTNET_PROJECT.test(path) && isQuotable(path) ? await top.read(path) : "";
      if (isTests(text) && text.includes(first)) others.push("../".repeat(upFrom(folder).indexOf(top)) + path);
    }
    if (others.length) return others.map((path) => `dotnet test ${quoted(path)}`);
    return [own.length > 1 ? `dotnet test ${quoted(first)}` : "dotnet test"];
  },
};

/** No test command is found for these, so a change to one is not taken for checked by another language's tests. */
const others: ProjectKind = {
  files: /\.(rb|php|swift|exs?|dart|lua|pl|hs|zig)$/,
  isProject: ({ has }) => ["Gemfile", "composer.json", "Package.swift", "mix.exs", "pubspec.yaml"].some(has),
  commands: async () => [],
};

/** In the order in which they are tried for a file of no kind, such as a template or a README. */
export const PROJECT_KINDS = [node, cargo, go, jvm, dotnet, python, others];

/** A Makefile may test any language. */
export async function makeCommands({ read }: Folder): Promise<string[]> {
  return /^test\s*:/m.test(await read("Makefile")) ? ["make test"] : [];
}
