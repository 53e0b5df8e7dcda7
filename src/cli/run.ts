/** One run: builds the parts, and hands them to a session. */
import fs from "node:fs";
import path from "node:path";
import { Chats } from "../agent/chats";
import type { User } from "../agent/host";
import { Redactor } from "../agent/keys";
import { Services } from "../agent/services";
import { t } from "../core/l10n";
import type { UserMessage } from "../core/log/events";
import { hasModel } from "../core/settings/model-settings";
import type { Send } from "../model/transport";
import { homeFolder } from "../system/store/home";
import { askInTerminal, inquireInTerminal, isCoveredByYes } from "./approval";
import { findChat, listChats } from "./commands/chats";
import { revertLatest } from "./commands/revert";
import { type Config, loadConfig } from "./config";
import { EventLines } from "./event-lines";
import { askForConsent } from "./found-config";
import { cliHost } from "./host";
import type { Screen } from "./interface/screen";
import { LogFile, removeOldLogs } from "./log-file";
import { EXIT, needsModel, type Options } from "./options";
import { openKeyboard, readPiped } from "./piped";
import { PlainTerminal } from "./plain-terminal";
import { Printer } from "./printer";
import { Session } from "./session";
import type { Terminal } from "./terminal";

interface Parts {
  install: string;
  home: string;
  terminal: Terminal;
  /** The same, where it is the live screen. */
  screen?: Screen;
  redactor: Redactor;
  quit: AbortController;
  send?: Send;
}

export async function run(options: Options, install: string): Promise<number> {
  const { stdin, stdout, stderr, env } = process;
  const isPipeRead = !stdin.isTTY && !options.interactive && needsModel(options);
  const piped = isPipeRead ? await readPiped(options.waitsForPipe, (text) => stderr.write(`${text}\n`)) : "";
  const message = messageOf(options.request, piped);
  if (isPipeRead && !message) throw new Error(t("Give a request, or pipe one in. myagent --help has the flags."));

  const hasProxy = Object.keys(env).some((name) => /^https?_proxy$/i.test(name));
  const send = hasProxy ? (await import("./proxy")).useProxy(env) : undefined;
  const [home, redactor, quit] = [prepareHome(), new Redactor(), new AbortController()];
  const output = options.json || options.events ? stderr : stdout;
  const isLive = stdin.isTTY && output === stdout && stdout.isTTY && env.TERM !== "dumb" && needsModel(options);
  const screen = isLive ? new (await import("./interface/screen")).Screen(redactor.redact) : undefined;
  const keyboard = piped && output.isTTY ? openKeyboard() : undefined;
  const terminal = screen ?? new PlainTerminal(keyboard ?? stdin, output, redactor.redact);
  const leave = (): void => quit.abort();
  terminal.listener = { onLine: () => false, onStop: () => false, onLeave: leave };
  process
    .on("SIGINT", () => terminal.listener?.onStop() || leave())
    .on("SIGTERM", leave)
    .on("SIGHUP", leave);
  // The reader of a pipe has gone, or the terminal has.
  for (const stream of [stdout, stderr, stdin]) stream.on("error", leave);
  try {
    return await work(options, message, { install, home, terminal, screen, redactor, quit, send });
  } finally {
    await terminal.close();
  }
}

function messageOf(request: string, piped: string): UserMessage | undefined {
  if (!request) return piped ? { text: piped.trim(), attachments: [], images: [], isUntyped: true } : undefined;
  return { text: request, attachments: piped ? [{ label: "piped input", text: piped }] : [], images: [] };
}

async function work(options: Options, message: UserMessage | undefined, parts: Parts): Promise<number> {
  const { install, home, terminal, screen, redactor, quit, send } = parts;
  const cwd = process.cwd();
  let config = await configWithModel(options, parts);
  if (quit.signal.aborted) return EXIT.stopped;

  const printer = new Printer(terminal);
  const ownLogs = path.join(home, "logs");
  // Logs in a folder that the user has named are theirs to keep.
  removeOldLogs(ownLogs);
  const log = new LogFile(options.logDir ?? ownLogs, cwd);
  const eventLines = options.events ? new EventLines() : undefined;
  const user = userAt(terminal, printer, options);
  const services = new Services(cliHost({ install, home, cwd, config: () => config, send, redactor, user }));
  await recoverInterrupted(services);
  const chats = new Chats(services, {
    onChange: (agent) => printer.onChange(agent),
    onEvent(event, agent) {
      log.add(event);
      eventLines?.add(event, agent);
      printer.onEvent(event);
    },
  });
  let chosen = options;
  const session = new Session({
    chats,
    terminal,
    printer,
    eventLines,
    options,
    quit,
    settings: () => config.settings,
    async switchModel(choice) {
      config = await configOf({ ...chosen, ...choice }, parts, false);
      chosen = { ...chosen, ...choice };
    },
  });
  try {
    if (options.chats) return await listChats(session);
    if (!needsModel(options)) return await revertLatest(session, options.undoRevert);
    const isConversation = options.interactive || !message;
    if (options.continue || options.resume) await session.open(await findChat(chats, options.resume), isConversation);
    void session.offerTo(screen);
    return await (isConversation ? session.converse(message) : session.runOnce(message));
  } finally {
    eventLines?.flush();
    log.flush();
    chats.dispose();
    await services.dispose();
  }
}

/** After the first time, the user has had each warning, and has answered for a found config. */
async function configOf(options: Options, { home, terminal, redactor, quit }: Parts, isFirst = true): Promise<Config> {
  const config = await loadConfig(options, {
    cwd: process.cwd(),
    home,
    env: process.env,
    warn: (text) => isFirst && terminal.line(text, "yellow"),
    consents: (file, requests) =>
      askForConsent(file, requests, { home, terminal: isFirst ? terminal : undefined, signal: quit.signal }),
  });
  for (const key of config.secrets) redactor.add(key);
  return config;
}

async function configWithModel(options: Options, parts: Parts): Promise<Config> {
  const { signal } = parts.quit;
  const config = await configOf(options, parts);
  const { settings } = config;
  if (hasModel(settings) || settings.dryRun || !needsModel(options) || signal.aborted) return config;
  const { modelOn, setUpModel } = await import("./first-run");
  if (settings.baseUrl) {
    const model = await modelOn(config, { ...parts, signal });
    if (model) return { ...config, settings: { ...settings, model } };
  } else if (await setUpModel(settings.model, { ...parts, signal })) return configOf(options, parts, false);
  if (signal.aborted) return config;
  throw new Error(
    t(
      "No model is set up. Start a local server, run myagent in a terminal, or set MYAGENT_BASE_URL and MYAGENT_MODEL.",
    ),
  );
}

function userAt(terminal: Terminal, printer: Printer, { yes }: Options): User {
  const warn = (text: string): void => terminal.line(text, "yellow");
  return {
    async ask(question, signal) {
      if (!yes || !isCoveredByYes(question)) return askInTerminal(question, signal, { terminal, printer });
      if (question.action.kind === "command") warn(t("--yes lets the next command run outside the sandbox."));
      return "allow";
    },
    inquire: (inquiry, signal) => inquireInTerminal(inquiry, signal, terminal),
    isAbsent: !terminal.canAsk,
    asksAboutChecks: terminal.canAsk,
    showCommand: printer.showCommand,
    warn,
  };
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
