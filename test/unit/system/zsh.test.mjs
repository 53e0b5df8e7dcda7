import { describe, expect, onTestFinished, test, vi } from "vitest";
import { findProgram } from "../../../scripts/lib/programs.mjs";
import { userShell } from "../../../src/system/shell/user-shell";
import { scratch } from "../scratch.mjs";
import { exited, runIn } from "../shell-rig.mjs";

describe.skipIf(process.platform === "win32")("zsh", { timeout: 20_000 }, () => {
  const FILES = { "a.js": "", ".env": "" };
  function run(command) {
    const shell = userShell({ SHELL: findProgram("zsh") });
    expect(shell.name, "`npm test` installs zsh").toBe("zsh");
    return runIn(shell, command, FILES);
  }

  test.each(["--include=*.py", "requests[socks]", "a[b", "==="])("passes %s on, as bash does", async (word) => {
    expect(await run(`echo ${word}; echo on`)).toEqual({ text: `${word}\non`, state: exited(0) });
  });

  test("matches what the rules expect, whatever .zshenv sets", async () => {
    onTestFinished(vi.unstubAllEnvs);
    vi.stubEnv("ZDOTDIR", scratch({ ".zshenv": "setopt glob_dots null_glob extended_glob; READ=yes" }).root);
    expect(await run("echo $READ * *.py ^a.js")).toEqual({ text: "yes a.js *.py ^a.js", state: exited(0) });
  });
});
