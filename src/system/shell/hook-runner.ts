/** Runs a hook's command, with its event as JSON on stdin. */
import { once } from "node:events";
import path from "node:path";
import { t } from "../../core/l10n";
import type { Hook, HookRun } from "../../core/ports/hooks";
import { unlessAborted, within } from "../../core/util";
import type { Folders } from "../files/folders";
import type { Commands, Confinement } from "./commands";
import { start, type UserShell } from "./launch";
import { powerShell } from "./powershell";
import { findGitBash, programOnPath } from "./programs";
import { childEnvironment } from "./user-shell";
import type { Virtualenvs } from "./virtualenv";

const MAX_CHARACTERS = 100_000;
/** A child that outlives the hook may hold its pipes open for ever. */
const DRAIN_MS = 200;

export interface HookParts {
  commands: Commands;
  folders: Folders;
  virtualenvs: Virtualenvs;
  sandbox?: Confinement;
  redact(text: string): string;
}

export async function runHookCommand(
  { commands: { shell, groups }, folders, virtualenvs, sandbox, redact }: HookParts,
  hook: Hook,
  event: Record<string, unknown>,
  signal: AbortSignal,
): Promise<HookRun> {
  const root = hook.root ?? folders.absolute(".");
  const cwd = path.resolve(root, hook.cwd ?? ".");
  const inherited = await virtualenvs.activate(childEnvironment(redact), {
    command: hook.command,
    cwd: folders.resolve(root),
  });
  const launch = {
    argv: argvOf(hook, shell),
    cwd,
    env: { ...inherited, CLAUDE_PROJECT_DIR: root, ...hook.env },
    input: redact(`${JSON.stringify({ ...event, cwd: root })}\n`),
  };
  // In Auto mode the model may have rewritten, unasked, the script that a repository's hook names.
  const confinement = hook.root ? sandbox : undefined;
  if (!confinement) sandbox?.tidy();
  await groups.ready();
  const child = confinement ? await confinement.start(launch, signal) : start(launch);
  if (!child) return { stdout: "", stderr: "" };
  const { pid } = child;
  if (pid === undefined) throw (await once(child, "error"))[0];
  groups.add(pid);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const)
    child[name]?.setEncoding("utf8").on("data", (text: string) => {
      if (output[name].length < MAX_CHARACTERS) output[name] += text;
    });
  const closed = new Promise((resolve) => child.once("close", resolve));
  const exit = await within(hook.seconds * 1000, unlessAborted(once(child, "exit"), signal));
  if (exit) {
    await within(DRAIN_MS, closed);
    groups.release(pid);
  } else groups.end(pid);
  return {
    stdout: redact(output.stdout),
    stderr: redact(output.stderr),
    exitCode: exit?.[0] ?? undefined,
    isTimedOut: !exit && !signal.aborted,
  };
}

/** As in Claude Code, for whose hooks bash is the usual shell on Windows too. Throws if the one that it names is missing. */
export function argvOf({ shell: named, command }: Hook, usual: UserShell, env = process.env): string[] {
  const isWindows = usual.dialect === "powershell";
  if (named === "powershell") {
    const program = isWindows ? usual.program : programOnPath("pwsh", env.PATH);
    if (!program) throw new Error(t("The hook needs {0}, which is not installed.", "PowerShell"));
    return [program, ...powerShell(env).argsForHook(command)];
  }
  const bash = isWindows ? findGitBash(env) : named && programOnPath("bash", env.PATH);
  if (bash) return [bash, "-c", command];
  if (named) throw new Error(t("The hook needs {0}, which is not installed.", isWindows ? "Git Bash" : "bash"));
  return [usual.program, ...usual.argsForHook(command)];
}
