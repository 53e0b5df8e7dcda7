import fs from "node:fs";
import path from "node:path";
import type { Shell } from "../../core/ports";

export interface UserShell {
  name: string;
  program: string;
  dialect: Shell["dialect"];
  argsFor(command: string): string[];
}

/**
 * From the environment, never from a terminal profile, which a workspace could set.
 * The command rules read POSIX syntax, so for fish and the like it is bash.
 */
export function userShell(env = process.env): UserShell {
  if (process.platform === "win32") return powerShell(env);
  const posix = [env.SHELL, "/bin/bash"].find((file) => file && /\/(ba|z|da|k)?sh$/.test(file) && fs.existsSync(file));
  const program = posix ?? "/bin/sh";
  // One pipe for both streams keeps their lines in order.
  return {
    name: path.basename(program),
    program,
    dialect: "posix",
    argsFor: (command) => ["-c", `exec 2>&1; ${command}`],
  };
}

function powerShell(env: NodeJS.ProcessEnv): UserShell {
  const modern = (env.PATH ?? "")
    .split(";")
    .map((folder) => path.join(folder, "pwsh.exe"))
    .find((file) => path.isAbsolute(file) && fs.existsSync(file));
  return {
    name: modern ? "PowerShell 7" : "Windows PowerShell 5 (no &&)",
    program: modern ?? path.join(env.SystemRoot ?? "C:\\Windows", "System32/WindowsPowerShell/v1.0/powershell.exe"),
    dialect: "powershell",
    argsFor(command) {
      const prologue = "[Console]::OutputEncoding = [Text.Encoding]::UTF8; $ProgressPreference = 'SilentlyContinue'";
      const epilogue = "if (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE } else { exit 1 } }";
      const encoded = Buffer.from(`${prologue}\n${command}\n${epilogue}`, "utf16le").toString("base64");
      return ["-NoProfile", "-NonInteractive", "-OutputFormat", "Text", "-EncodedCommand", encoded];
    },
  };
}

/** The user's environment, less the key under any name and what is meant for the extension host alone. */
export function childEnvironment(redact: (text: string) => string): Record<string, string> {
  const kept = Object.entries(process.env).filter(
    ([name, value = ""]) =>
      !/^(MYAGENT_API_KEY|OPENAI_API_KEY|ELECTRON_RUN_AS_NODE|VSCODE_.*)$/.test(name) && redact(value) === value,
  );
  const unattended = {
    PAGER: "cat",
    GIT_PAGER: "cat",
    EDITOR: "false",
    VISUAL: "false",
    GIT_EDITOR: "false",
    GIT_TERMINAL_PROMPT: "0",
    PYTHONUNBUFFERED: "1",
  };
  return { ...(Object.fromEntries(kept) as Record<string, string>), ...unattended };
}

/** For git that nobody was asked about. A clone can hold a folder that looks like a repository, and names programs to run. */
export function withoutGitHelpers(env: Record<string, string>): Record<string, string> {
  const settings = [
    ["safe.bareRepository", "explicit"],
    ["core.fsmonitor", "false"],
    ["core.hooksPath", "/dev/null"],
  ];
  const first = Number(env.GIT_CONFIG_COUNT) || 0;
  const variables = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  return { ...env, ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(first + settings.length) };
}
