/** Finds programs by their full paths. Given a bare name, Windows would look in the workspace's folder first. */
import fs from "node:fs";
import path from "node:path";
import { quietly } from "../files/disk";

type Env = Record<string, string | undefined>;

/** On Windows a variable's name has any case. `process.env` allows for that, and a copy of it does not. */
export function variableIn(env: Env, name: string, platform = process.platform): string | undefined {
  if (Object.hasOwn(env, name) || platform !== "win32") return env[name];
  return Object.entries(env).find(([each]) => each.toUpperCase() === name.toUpperCase())?.[1];
}

export function programOnPath(name: string, searched = process.env.PATH ?? ""): string | undefined {
  const suffixes = process.platform === "win32" ? (process.env.PATHEXT ?? ".COM;.EXE;.BAT;.CMD").split(";") : [""];
  const hasSuffix = suffixes.some((suffix) => suffix && name.toLowerCase().endsWith(suffix.toLowerCase()));
  return searched
    .split(path.delimiter)
    .map((folder) => folder.replaceAll('"', ""))
    .filter(path.isAbsolute)
    .flatMap((folder) => (hasSuffix ? [""] : suffixes).map((suffix) => path.join(folder, name + suffix)))
    .find((file) => quietly(() => !fs.lstatSync(file).isDirectory()));
}

export const inSystemFolder = (name: string, env: Env = process.env): string =>
  path.join(env.SystemRoot ?? "C:\\Windows", "System32", name);

/** Beside git itself, or where its installer puts it. The `bash.exe` on PATH is often WSL's, which sees other files. */
export function findGitBash(env: Env = process.env): string | undefined {
  const git = programOnPath("git.exe", env.PATH);
  const installs = [
    ...(git ? [path.resolve(git, "../.."), path.resolve(git, "../../..")] : []),
    path.join(env.ProgramFiles ?? "", "Git"),
    path.join(env.LOCALAPPDATA ?? "", "Programs/Git"),
  ];
  return [env.CLAUDE_CODE_GIT_BASH_PATH ?? "", ...installs.map((folder) => path.join(folder, "bin/bash.exe"))].find(
    (file) => path.isAbsolute(file) && fs.existsSync(file),
  );
}
