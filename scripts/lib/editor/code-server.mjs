// code-server is VS Code's workbench and extension host behind a web server. It can be had where the desktop
// program cannot be downloaded or shown.
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { fromCondaForge } from "../conda.mjs";
import { findProgram, run, startServer } from "../programs.mjs";
import { openPage } from "./chromium.mjs";

const VERSION = "4.114.0";

export function findCodeServer() {
  const onPath = findProgram("code-server");
  const program =
    onPath ??
    fromCondaForge({ spec: `code-server=${VERSION}`, folder: `code-server-${VERSION}`, program: "code-server" });
  const launch = commandLine(program);
  return {
    name: `code-server ${onPath ? `(${onPath})` : VERSION}`,
    needsBrowser: true,
    install: (...args) => install(launch, ...args),
    serve: (...args) => serve(launch, ...args),
    open: (...args) => open(launch, ...args),
    runHostTests: (...args) => runHostTests(launch, ...args),
  };
}

/** conda-forge's launcher splits paths at spaces and takes any Node on PATH, so its own Node is called directly. */
function commandLine(program) {
  const direct = ["../node", "../../share/code-server/out/node/entry.js"].map((file) => path.resolve(program, file));
  return direct.every((file) => fs.existsSync(file)) ? direct : [program];
}

/** How to start code-server on this profile. It gets a password, because any local user can reach its port. */
function prepare([program, ...first], profile) {
  const password = randomBytes(12).toString("hex");
  const config = path.join(profile.folder, "code-server.yaml");
  fs.writeFileSync(config, `bind-addr: 127.0.0.1:0\nauth: password\npassword: "${password}"\n`);
  const { PASSWORD: _, ...env } = profile.env;
  const args = [...first, `--config=${config}`, ...profile.args];
  return { program, args, password, env: { ...env, EXTENSIONS_GALLERY: "{}" } };
}

function install(launch, profile, vsix) {
  const { program, args, env } = prepare(launch, profile);
  run(program, [...args, "--install-extension", vsix], { quiet: true, env });
}

async function serve(launch, profile, { folder, args: more }) {
  const { program, args, env, password } = prepare(launch, profile);
  const server = startServer(program, [...args, "--disable-telemetry", "--disable-update-check", ...more], { env });
  const origin = await server.ready((output) => output.match(/listening on (http:\/\/[\d.:]+)\//)?.[1], 60_000);
  const kind = folder?.endsWith(".code-workspace") ? "workspace" : "folder";
  const query = folder ? `${kind}=${encodePath(folder)}` : "ew=true";
  return { url: `${origin}/?${query}`, password, stop: server.stop };
}

const encodePath = (file) => file.split("/").map(encodeURIComponent).join("/");

/** A page that is logged in, and has not yet gone to `url`. */
async function connect(launch, profile, options) {
  const { url, password, stop } = await serve(launch, profile, options);
  let browser;
  async function close() {
    await browser?.close();
    stop();
  }
  try {
    browser = await openPage(options);
    browser.page.setDefaultNavigationTimeout(90_000);
    await browser.page.request.post(new URL("/login", url).href, { form: { password }, maxRedirects: 0 });
    return { page: browser.page, url, close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function open(launch, profile, options) {
  const { page, url, close } = await connect(launch, profile, options);
  await page.goto(url);
  return { page, reload: () => page.reload(), close };
}

async function runHostTests(launch, profile, { folder, extensionPath, testsPath }) {
  const { page, url, close } = await connect(launch, profile, { folder, args: ["--disable-workspace-trust"] });
  try {
    // The workbench calls these two page functions when it runs tests.
    let exit;
    const exitCode = new Promise((resolve) => {
      exit = resolve;
    });
    await page.exposeFunction("codeAutomationExit", exit);
    await page.exposeFunction("codeAutomationLog", (_level, words) => process.env.DEBUG && console.log(...words));
    page.on("crash", () => exit("crash"));

    const remote = (file) => `vscode-remote://${new URL(url).host}${encodePath(file)}`;
    const payload = [
      ["extensionDevelopmentPath", remote(extensionPath)],
      ["extensionTestsPath", remote(testsPath)],
    ];
    await page.goto(`${url}&payload=${encodeURIComponent(JSON.stringify(payload))}`);
    if ((await exitCode) !== 0) throw new Error(`The editor's test run ended with ${await exitCode}`);
  } finally {
    await close();
  }
}
