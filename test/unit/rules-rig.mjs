// The command rules over a small real workspace. Commands are only parsed and ruled on here, never run.
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import manifest from "../../package.json";
import { PermissionManager } from "../../src/core/permissions/permission-manager";
import { walk } from "../../src/system/files/tree";
import { scratch } from "./scratch.mjs";

export const properties = Object.assign(
  {},
  ...[manifest.contributes.configuration].flat().map((each) => each.properties),
);
const protectedPaths = [...properties["myagent.protectedPaths"].default, "config/prod.json"];
const FILES = [
  "a.txt",
  "src/a.js",
  "src/deep/b.js",
  "api/.env",
  "api/main.py",
  ".env",
  ".git/config",
  "config/prod.json",
  "linked/c.txt",
];

export function rules({
  level = "auto",
  mode = "agent",
  dialect = "posix",
  root = "/projects/demo",
  ...settings
} = {}) {
  const disk = scratch(
    {
      ...Object.fromEntries(FILES.map((path) => [`w/${path}`, `text of ${path}\n`])),
      "outside/inner/secret": "text of secret\n",
    },
    {
      "w/out": "../outside/inner",
      "w/plain": ".env",
      "w/meta": ".git",
      "w/deep": "src/deep",
      "w/dangling": ".env.local",
      "w/x.pem": "a.txt",
      "w/linked/out": "../../outside",
    },
  );
  const folders = disk.open("w");
  const files = {
    resolve: (path) => folders.resolve(path),
    list: (place, depth) => walk(folders, place, depth, { withIgnored: true }),
    kindOf({ path }) {
      const stat = fs.statSync(folders.absolute(path), { throwIfNoEntry: false });
      return stat && (stat.isDirectory() ? "folder" : "file");
    },
  };
  const manager = new PermissionManager({
    settings: { permissions: { tool: level }, allowedCommands: [], deniedCommands: [], protectedPaths, ...settings },
    grants: { read: () => ({ commands: [], tools: [], skipped: [] }) },
    roots: [root],
    mode,
    dialect,
    files,
    git: { filesShownBy: async () => [], async namesDiffProgram() {} },
  });
  const rule = (action) => manager.rule({ spec: { name: "tool" } }, action);
  return {
    folder: disk.path("w"),
    command: (command) => rule({ kind: "command", command, cwd: files.resolve(".") }),
    file: (kind, path) => rule({ kind, places: [files.resolve(path)], files: [{ place: files.resolve(path) }] }),
  };
}

/** Commands are set apart by " ¦ " or a line's end, and ⏎ is a newline inside one. */
export const list = ({ raw: [text] }) =>
  text
    .trim()
    .split(/ ¦ |\n\s*/)
    .map((each) => each.replaceAll("⏎", "\n").replaceAll("\\`", "`").replaceAll("$\\{", "${"));

export function table(name, policy, expected) {
  const rows = Object.entries(expected).flatMap(([verdict, all]) => all.map((command) => [verdict, command]));
  describe(name, () =>
    test.each(rows)("%s: %j", async (verdict, command) =>
      expect(await rules(policy).command(command)).toMatchObject({ verdict }),
    ),
  );
}
