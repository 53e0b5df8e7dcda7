import fs from "node:fs";
import { onTestFinished, vi } from "vitest";
import { scratch } from "./scratch.mjs";

/** For one test, PATH holds only these shell scripts, by name. `calls()` lists the command lines that they were given. */
export function standIns(scripts) {
  const files = scratch({ calls: "" });
  for (const [name, body] of Object.entries(scripts)) {
    const script = `#!/bin/sh\necho "${name} $*" >> "${files.path("calls")}"\n${body}\n`;
    fs.writeFileSync(files.path(name), script, { mode: 0o755 });
  }
  vi.stubEnv("PATH", files.root);
  onTestFinished(() => vi.unstubAllEnvs());
  return { calls: () => fs.readFileSync(files.path("calls"), "utf8").split("\n").filter(Boolean) };
}
