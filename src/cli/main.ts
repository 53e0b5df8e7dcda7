#!/usr/bin/env node
/** `myagent`: builds the parts and starts a session. */
import fs from "node:fs";
import path from "node:path";
import { Chats } from "../agent/chats";
import type { User } from "../agent/host";
import { Redactor } from "../agent/keys";
import { Services } from "../agent/services";
import { setTranslations, t } from "../core/l10n";
import { hasModel } from "../core/settings/model-settings";
import { messageOf } from "../core/util";
import { withVisibleControls } from "../core/views/question";
import { ifPresent } from "../system/files/disk";
import { homeFolder } from "../system/store/home";
import { askInTerminal, inquireInTerminal, isCoveredByYes } from "./approval";
import { loadConfig } from "./config";
import { askForConsent } from "./found-config";
import { cliHost } from "./host";
import { init } from "./init";
import { LogFile } from "./log-file";
import { type Options, readOptions, USAGE } from "./options";
import { Printer } from "./printer";
import { EXIT, Session } from "./session";
import { Terminal } from "./terminal";

/** This file runs from dist/cli. */
const install = path.resolve(__dirname, "../..");
const readInstalled = (file: string): Record<string, string> =>
  JSON.parse(fs.readFileSync(path.join(install, file), "utf8"));

async function main(args: string[]): Promise<number> {
  const language = (process.env.LC_ALL || process.env.LC_MESSAGES || process.env.LANG || "").slice(0, 2);
  setTranslations(
    ifPresent(() => readInstalled(`l10n/bundle.l10n.${language}.json`)),
    language,
  );
  const options = readOptions(args);
  if (options.help) console.log(USAGE);
  else if (options.version) console.log(readInstalled("package.json").version);
  else if (options.init) console.log(t("Written: {0}", init(options, install).join(", ")));
  else if (options.request || options.revert || options.interactive || process.stdin.isTTY) return work(options);
  else throw new Error(`${t("Give a request, or -i to read requests from the input.")}\n\n${USAGE}`);
  return EXIT.done;
}

async function work(options: Options): Promise<number> {
  const [cwd, home] = [process.cwd(), prepareHome()];
  const redactor = new Redactor();
  const terminal = new Terminal(process.stdin, options.json ? process.stderr : process.stdout, redactor.redact);
  const printer = new Printer(terminal);
  const quit = new AbortController();
  const warn = (text: string): void => terminal.line(text, "yellow");
  terminal.onInterrupt = () => quit.abort();
  const config = await loadConfig(options, {
    cwd,
    home,
    env: process.env,
    warn,
    consents: (file, requests) => askForConsent(file, requests, { home, terminal, signal: quit.signal }),
  });
  if (quit.signal.aborted) return EXIT.stopped;
  if (!hasModel(config.settings) && !config.settings.dryRun && !options.revert)
    throw new Error(t("No model is set up. Run myagent --init, or set MYAGENT_BASE_URL and MYAGENT_MODEL."));
  for (const key of config.secrets) redactor.add(key);

  const user: User = {
    async ask(question, signal) {
      if (!options.yes || !isCoveredByYes(question)) return askInTerminal(question, signal, { terminal, printer });
      if (question.action.kind === "command") warn(t("--yes lets the next command run outside the sandbox."));
      return "allow";
    },
    inquire: (inquiry, signal) => inquireInTerminal(inquiry, signal, terminal),
    asksAboutChecks: terminal.canAsk,
    showCommand: printer.showCommand,
    warn,
  };
  const log = new LogFile(options.logDir ?? path.join(home, "logs"), cwd);
  const services = new Services(cliHost({ install, home, cwd, config, redactor, user }));
  await recoverInterrupted(services);
  const chats = new Chats(services, {
    onChange: (agent) => printer.onChange(agent.live),
    onEvent(event) {
      log.add(event);
      printer.onEvent(event);
    },
  });
  const session = new Session(chats, terminal, options, quit.signal);
  const leave = (): void => {
    quit.abort();
    session.stopTask();
  };
  terminal.onInterrupt = (clearedText) => session.stopTask() || clearedText || leave();
  process
    .on("SIGINT", () => terminal.onInterrupt(false))
    .on("SIGTERM", leave)
    .on("SIGHUP", leave);
  // The reader of a pipe has gone, or the terminal has.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", leave);
  try {
    if (options.revert) return await session.revertLast();
    return await (options.request && !options.interactive ? session.run(options.request) : session.converse());
  } finally {
    terminal.endLine();
    log.flush();
    chats.dispose();
    await services.dispose();
  }
}

/** Quietly, since those tasks belong to earlier runs. */
async function recoverInterrupted(services: Services): Promise<void> {
  const chats = new Chats(services, { onEvent() {}, onChange() {} });
  await Promise.all(chats.openInterrupted().map((agent) => agent.settled()));
  chats.dispose();
}

/** With a .gitignore, so that a task in the user's home folder does not search or snapshot MyAgent's own files. */
function prepareHome(): string {
  const home = homeFolder();
  fs.mkdirSync(home, { recursive: true, mode: 0o700 });
  if (!fs.existsSync(path.join(home, ".gitignore"))) fs.writeFileSync(path.join(home, ".gitignore"), "*\n");
  return home;
}

void main(process.argv.slice(2))
  .catch((error) => {
    console.error(withVisibleControls(`myagent: ${messageOf(error)}`));
    return EXIT.badInput;
  })
  // Open connections would keep Node running. An empty write calls back once a pipe has taken all that came before it.
  .then((status) => process.stdout.write("", () => process.stderr.write("", () => process.exit(status))));
