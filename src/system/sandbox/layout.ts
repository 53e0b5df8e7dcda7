/** What a confined command may touch. Each system's sandbox turns this into its own terms. */
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { quietly } from "../files/disk";

export const isLinux = process.platform === "linux";

/** All paths are absolute, with links resolved. What is in none of the lists can be read and not written. */
export interface Layout {
  writable: string[];
  readOnly: string[];
  hidden: string[];
  /** Package caches, which a system that is able to lets a command change without the change lasting. */
  caches: string[];
  /** On Linux only. */
  replaced?: Replacement[];
  /** On Linux only: shown as `.cache` in the temporary folder, and kept from one window to the next. */
  ownCache?: string;
  /** The command's temporary folder. */
  temporary: string;
  network: boolean;
}

/** The command sees the file `by` in place of `at`. */
export interface Replacement {
  at: string;
  by: string;
  /** Differs whenever the content of `by` does. */
  version: string;
}

/** In the home folder, beside what core's list of secret files names there: the programs that store keys and tokens. */
const CREDENTIALS = `
  .docker .oci .yarnrc .yarnrc.yml .terraform.d/credentials.tfrc.json .gem/credentials
  .cargo/credentials .cargo/credentials.toml .m2/settings.xml .m2/settings-security.xml .gradle/gradle.properties
  .composer/auth.json .nuget/NuGet .cache/huggingface/token .cache/huggingface/stored_tokens .huggingface
  .bash_history .zsh_history .python_history .psql_history .mysql_history .node_repl_history .Xauthority
  .claude .claude.json .codex .gemini .qwen .continue .ollama/id_ed25519 .mozilla .thunderbird .pki .var/app
  .vscode-server/data .local/share/keyrings .local/share/kwalletd .local/share/code-server/User .local/share/opencode
  .config/gh .config/hub .config/glab-cli .config/git/credentials .config/gcloud .config/doctl .config/op .config/sops
  .config/rclone .config/containers/auth.json .config/composer/auth.json .config/pypoetry/auth.toml
  .config/github-copilot .config/code-server .config/Code .config/VSCodium .config/Cursor
  .config/google-chrome .config/chromium .config/microsoft-edge .config/BraveSoftware
  Library/Keychains Library/Cookies Library/Safari Library/Mail Library/Messages`
  .trim()
  .split(/\s+/)
  .concat(["Code", "Google", "Firefox"].map((name) => `Library/Application Support/${name}`));

const SECRET_VARIABLE =
  /(^|_)(TOKEN|AUTHTOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?|API_?KEY|ACCESS_KEY|PRIVATE_KEY|AUTH_SOCK)(_|$)/i;

/** Those that exist, with links resolved. */
export function realPaths(paths: string[]): string[] {
  return paths.flatMap((file) => (fs.existsSync(file) && quietly(() => fs.realpathSync.native(file))) || []);
}

export function isInside(file: string, folder: string): boolean {
  return folder === "/" || `${file}/`.startsWith(`${folder}/`);
}

/** The known credentials, and whatever at the top of the home folder has a protected name. */
export function homeCredentials(isProtected: (name: string) => boolean): string[] {
  const home = os.homedir();
  const named = (quietly(() => fs.readdirSync(home)) ?? []).filter(isProtected);
  return realPaths([...CREDENTIALS, ...named].map((name) => path.join(home, name)));
}

function cacheFolders(env: NodeJS.ProcessEnv): Record<"xdg" | "npm" | "cargo" | "go" | "gradle" | "maven", string> {
  const inHome = (name: string): string => path.join(os.homedir(), name);
  return {
    xdg: env.XDG_CACHE_HOME || inHome(".cache"),
    npm: env.npm_config_cache || inHome(".npm"),
    cargo: env.CARGO_HOME || inHome(".cargo"),
    go: env.GOMODCACHE || path.join(env.GOPATH?.split(":")[0] || inHome("go"), "pkg"),
    gradle: env.GRADLE_USER_HOME || inHome(".gradle"),
    maven: inHome(".m2"),
  };
}

export function packageCaches(): string[] {
  return realPaths(Object.values(cacheFolders(process.env)));
}

/** The environment of a confined command. `temporary` is that folder as the command sees it. */
export function confinedEnvironment(
  env: Record<string, string>,
  { temporary, caches, hasEmptyGit }: Pick<Layout, "temporary" | "caches"> & { hasEmptyGit: boolean },
): Record<string, string> {
  const { xdg, npm } = cacheFolders(env);
  const [goBuild] = realPaths([env.GOCACHE || path.join(xdg, "go-build")]);
  const own = (name: string): string => path.join(temporary, ".cache", name);
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !SECRET_VARIABLE.test(name))),
    TMPDIR: temporary,
    XDG_RUNTIME_DIR: temporary,
    // Without a cache that is filled or lasts, Go builds its whole standard library for each command.
    GOCACHE: goBuild && caches.some((cache) => isInside(goBuild, cache)) ? goBuild : own("go-build"),
    // Go takes an empty .git for a damaged repository.
    ...(hasEmptyGit && { GOFLAGS: `${env.GOFLAGS ?? ""} -buildvcs=false`.trim() }),
    ...(caches.includes(realPaths([npm])[0] ?? "") ? {} : { npm_config_cache: own("npm") }),
    // One that exists stays in view even where it cannot be written: it holds browsers, models and virtual environments.
    ...(fs.existsSync(xdg) ? {} : { XDG_CACHE_HOME: own("") }),
    // A failure is put down to the sandbox by the system's English words for it.
    LANGUAGE: "en",
  };
}
