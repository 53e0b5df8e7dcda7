import fs from "node:fs";
import path from "node:path";
import { downloadAndUnzipVSCode, resolveCliPathFromVSCodeExecutablePath, runTests } from "@vscode/test-electron";
import { _electron } from "playwright-core";
import { cacheFolder } from "../paths.mjs";
import { isWindows, run } from "../programs.mjs";
import { canShowWindows, displayVariables } from "./display.mjs";

// The same release as code-server's, so that a test means the same in both.
const VERSION = "1.114.0";
const UPDATE_SERVER = "https://update.code.visualstudio.com";
const QUIET = ["--skip-welcome", "--skip-release-notes", "--disable-updates", "--use-inmemory-secretstorage"];

export async function findDesktop() {
  if (!canShowWindows()) throw new Error("there is no display, and no Xvfb");
  const cachePath = path.join(cacheFolder, "vscode");
  if (!isDownloaded(cachePath)) await checkUpdateServer();
  const program = await downloadAndUnzipVSCode({ version: VERSION, cachePath });
  return {
    name: `VS Code ${VERSION}`,
    install: (...args) => install(program, ...args),
    open: (...args) => open(program, ...args),
    runHostTests: (...args) => runHostTests(program, ...args),
  };
}

function isDownloaded(cachePath) {
  const isComplete = (name) => name.endsWith(VERSION) && fs.existsSync(path.join(cachePath, name, "is-complete"));
  return fs.existsSync(cachePath) && fs.readdirSync(cachePath).some(isComplete);
}

/** Offline, the downloader retries for a long time. One short request settles it. */
async function checkUpdateServer() {
  const signal = AbortSignal.timeout(4000);
  const response = await fetch(`${UPDATE_SERVER}/api/releases/stable`, { signal }).catch(() => undefined);
  if (!response?.ok) throw new Error(`${UPDATE_SERVER} cannot be reached`);
}

function install(program, profile, vsix) {
  // On Windows the command line tool is a batch file, which needs a shell and so quotes.
  const words = [resolveCliPathFromVSCodeExecutablePath(program), ...profile.args, "--install-extension", vsix];
  const [cli, ...args] = isWindows ? words.map((word) => `"${word}"`) : words;
  run(cli, args, { quiet: true, shell: isWindows, env: { ...profile.env, DONT_PROMPT_WSL_INSTALL: "1" } });
}

async function open(program, profile, { folder, viewport, visible, args }) {
  const app = await _electron.launch({
    executablePath: program,
    // A downloaded copy's sandbox helper is not setuid, and on Linux it will not start with that.
    args: ["--no-sandbox", ...QUIET, ...profile.args, ...args, folder ?? "--new-window"],
    env: { ...profile.env, ...(await displayVariables()) },
  });
  const page = await app.firstWindow();
  if (!visible) await page.setViewportSize(viewport);
  return {
    page,
    // The host ends before it can answer.
    reload: (inHost) =>
      inHost((vscode) => vscode.commands.executeCommand("workbench.action.reloadWindow")).catch(() => {}),
    // A polite quit would ask about unsaved files.
    close: () => app.evaluate((electron) => electron.app.exit()).catch(() => {}),
  };
}

async function runHostTests(program, profile, { folder, extensionPath, testsPath }) {
  // runTests adds to our own environment, where only undefined takes a variable away.
  const removed = Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]));
  await runTests({
    vscodeExecutablePath: program,
    extensionDevelopmentPath: extensionPath,
    extensionTestsPath: testsPath,
    extensionTestsEnv: { ...removed, ...profile.env, ...(await displayVariables()) },
    launchArgs: [folder ?? "--new-window", ...QUIET, ...profile.args],
  });
}
