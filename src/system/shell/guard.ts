/** What a command is kept from: one that runs because it only reads from the workspace's programs, and any other from showing secrets. */
import path from "node:path";
import { protectedBy } from "../../core/paths/protected-paths";
import type { CommandRequest } from "../../core/ports/shell";
import type { Folders } from "../files/folders";
import { withoutGitHelpers, withSystemPath } from "../git/run";
import type { Found } from "../sandbox/protected-files";
import { maskFor } from "./secrets";

export interface Protection {
  globs: readonly string[];
  find(): Promise<Found>;
}

export async function guard(
  { command, cwd, onlyReads, isTrusted, showsSecrets }: CommandRequest,
  inherited: Record<string, string>,
  folders: Folders,
  protection: Protection,
): Promise<{ env: Record<string, string>; mask?: (text: string) => string }> {
  const roots = folders.roots.flatMap(({ path: named, real }) => [named, real]);
  const runsGit = (onlyReads || isTrusted) && /git/i.test(command.replace(/["'\\`]/g, ""));
  const found = runsGit || !(isTrusted || showsSecrets) ? await protection.find() : undefined;
  // With an allowed program beside it, that program may rightly be the workspace's own.
  let env = isTrusted || onlyReads ? withSystemPath(inherited, isTrusted ? roots : []) : inherited;
  if (runsGit) {
    // Git goes into submodules, which have configs of their own.
    const nested = found?.readOnly.flatMap((file) => (path.basename(file) === ".git" ? path.dirname(file) : [])) ?? [];
    env = await withoutGitHelpers(env, [...new Set([folders.absolute(cwd.path), ...nested])]);
  }
  return {
    env,
    mask: found && !isTrusted && !showsSecrets ? await maskFor(found, roots, protectedBy(protection.globs)) : undefined,
  };
}
