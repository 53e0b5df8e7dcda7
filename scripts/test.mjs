// `npm test` runs every check but those for Windows. `npm test -- cli|host|browser|windows [filter]` runs one suite.
// This file starts before anything is installed, so what needs a package is imported late.
import fs from "node:fs";
import { runScript } from "./lib/exit.mjs";
import { findPowerShell } from "./lib/powershell.mjs";
import { prepareMachine } from "./lib/prepare.mjs";
import { npm, run } from "./lib/programs.mjs";

const VITEST = "node_modules/vitest/vitest.mjs";
const npmScript = (name) => () => npm(["run", "--silent", name]);

function runFolder(folder, filter) {
  const options = ["--dir", folder, "--maxWorkers", "2", "--testTimeout", "120000"];
  run(process.execPath, [VITEST, "run", ...options, ...(filter ? [filter] : [])]);
}

const STEPS = {
  lint: npmScript("lint"),
  types: npmScript("types"),
  unit: npmScript("test:unit"),
  build: npmScript("build"),
  package: npmScript("package"),

  cli: (filter) => runFolder("test/cli", filter),

  async windows(filter) {
    const { withWindows } = await import("../test/windows/machine.mjs");
    await withWindows(() => runFolder("test/windows", filter));
  },

  async host(filter) {
    const { runHostSuite } = await import("../test/rig/host-launcher.mjs");
    await runHostSuite(filter);
  },

  async browser(filter) {
    const { findEditor } = await import("./lib/editor/find.mjs");
    console.log((await findEditor()).name);
    const vitest = [VITEST, "run", "--config", "test/browser/vitest.config.mjs"];
    run(process.execPath, [...vitest, ...vitestFilter(filter)]);
  },
};

/** vitest passes when a pattern matches no title, so a filter that would skip everything is refused here. */
function vitestFilter(filter) {
  if (!filter) return [];
  const folder = new URL("../test/browser/", import.meta.url);
  const files = fs.readdirSync(folder).filter((name) => name.endsWith(".test.mjs"));
  if (files.some((name) => name.includes(filter))) return [filter];
  if (!files.some((name) => fs.readFileSync(new URL(name, folder), "utf8").includes(filter))) {
    throw new Error(`No browser test matches "${filter}".`);
  }
  return ["--testNamePattern", filter.replace(/[^\w\s]/g, "\\$&")];
}

const PLANS = {
  all: ["lint", "types", "unit", "package", "cli", "host", "browser"],
  cli: ["build", "cli"],
  windows: ["build", "windows"],
  host: ["build", "host"],
  browser: ["package", "browser"],
};

await runScript(async () => {
  const [part = "all", ...words] = process.argv.slice(2);
  if (!Object.hasOwn(PLANS, part))
    throw new Error("Usage: npm test [-- cli|host|browser|windows [part of a file's or test's name]]");
  // Only the browser suite draws Japanese text.
  const fonts = PLANS[part].includes("browser") ? ["fonts-noto-cjk"] : [];
  // Only the unit tests run commands in other shells.
  const shells = PLANS[part].includes("unit") ? ["zsh"] : [];
  await prepareMachine({ packages: ["bubblewrap", "git", "procps", ...fonts, ...shells] });
  if (PLANS[part].includes("unit")) findPowerShell();
  for (const step of PLANS[part]) {
    console.log(`\n== ${step}`);
    await STEPS[step](words.join(" "));
  }
});
