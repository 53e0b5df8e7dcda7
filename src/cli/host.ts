/** The command line as a host for agents. */
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import type { Host, State, User } from "../agent/host";
import type { Redactor } from "../agent/keys";
import { isRecord, parseJson } from "../core/util";
import type { Send } from "../model/transport";
import { ifPresent, sha256, writeAtomically } from "../system/files/disk";
import { Folders } from "../system/files/folders";
import { findRipgrep } from "../system/files/ripgrep";
import type { Config } from "./config";

interface Parts {
  install: string;
  home: string;
  cwd: string;
  /** /model may change it. */
  config(): Config;
  send?: Send;
  redactor: Redactor;
  user: User;
}

export function cliHost({ install, home, cwd, config, send, redactor, user }: Parts): Host {
  const folders = new Folders([{ name: path.basename(cwd), path: cwd }]);
  return {
    name: "a terminal",
    send,
    paths: {
      install,
      storage: path.join(home, "workspaces", sha256(cwd).slice(0, 16)),
      shared: home,
      userHome: os.homedir(),
    },
    folders: () => folders,
    settings: () => config().settings,
    isSetByRepository: (name) => config().fromRepository.includes(name),
    apiKey: async () => config().apiKey,
    redact: redactor.redact,
    hide: redactor.add,
    state: stateFile(path.join(home, "state.json")),
    ripgrep: () => findRipgrep(installedRipgrep(install)),
    user,
  };
}

/** The folder of the build that npm installed for this platform, unless optional dependencies were left out. */
function installedRipgrep(install: string): string[] {
  const { resolve } = createRequire(path.join(install, "package.json"));
  const bin = `@vscode/ripgrep-${process.platform}-${process.arch}/bin`;
  return (resolve.paths(bin) ?? []).map((modules) => path.join(modules, bin));
}

/** Each key names its own version. */
function stateFile(file: string): State {
  const read = (): Record<string, unknown> => {
    const stored = parseJson(ifPresent(() => fs.readFileSync(file, "utf8")) ?? "");
    return isRecord(stored) ? stored : {};
  };
  return {
    get: (key) => read()[key],
    update: (key, value) => writeAtomically(file, JSON.stringify({ ...read(), [key]: value })),
  };
}
