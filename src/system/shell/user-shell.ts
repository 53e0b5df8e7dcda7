import fs from "node:fs";
import path from "node:path";
import type { UserShell } from "./launch";
import { powerShell } from "./powershell";

/**
 * Models write for bash, and the rules read it. zsh would abort at `--include=*.js`, `a[b` or `echo ===`, and a
 * .zshenv could make a glob drop out, or match what the rules did not expect.
 */
const ZSH_AS_BASH = "unsetopt nomatch bad_pattern equals null_glob csh_null_glob glob_dots extended_glob; ";

/**
 * From the environment, never from a terminal profile, which a workspace could set.
 * The command rules read POSIX syntax, so for fish and the like it is bash.
 */
export function userShell(env = process.env, platform = process.platform): UserShell {
  if (platform === "win32") return powerShell(env);
  const posix = [env.SHELL, "/bin/bash"].find((file) => file && /\/(ba|z|da|k)?sh$/.test(file) && fs.existsSync(file));
  const program = posix ?? "/bin/sh";
  const name = path.basename(program);
  const options = name === "zsh" ? ZSH_AS_BASH : "";
  return {
    name,
    program,
    dialect: "posix",
    // One pipe for both streams keeps their lines in order.
    argsFor: (command) => ["-c", `exec 2>&1; ${options}${command}`],
    argsForHook: (command) => ["-c", options + command],
  };
}

/** The user's environment, less the key under any name and what is meant for the extension host alone. */
export function childEnvironment(redact: (text: string) => string): Record<string, string> {
  const kept = Object.entries(process.env).filter(
    ([name, value = ""]) =>
      !/^(MYAGENT_API_KEY|OPENAI_API_KEY|ELECTRON_RUN_AS_NODE|VSCODE_.*)$/i.test(name) &&
      redact(`${name}=${value}`) === `${name}=${value}`,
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
