/** Gathers what a task runs with, from the settings and the workspace as they are now. */

import { t } from "../core/l10n";
import type { Ending } from "../core/log/ending";
import type { Mode, UserMessage } from "../core/log/events";
import { withContext } from "../core/loop/begin";
import type { Task } from "../core/loop/task";
import { PermissionManager } from "../core/permissions/permission-manager";
import type { Navigator, Problems } from "../core/ports/language";
import type { Checkpoint } from "../core/ports/workspace";
import { hasModel } from "../core/settings/model-settings";
import { chosenProfile, withProfile } from "../core/settings/profiles";
import { unknownNames } from "../core/settings/settings";
import { BUILT_IN_TOOLS, TOOL_NAMES } from "../core/tools";
import { askUser } from "../core/tools/ask-user";
import { navigate } from "../core/tools/navigate";
import { unlessAborted } from "../core/util";
import { TaskCheckpoint } from "../system/checkpoints/checkpoint";
import { FolderLock } from "../system/checkpoints/folder-lock";
import type { Owner } from "../system/checkpoints/journal";
import { homeSkillsIn } from "../system/files/home-skills";
import { outerRulesOf } from "../system/files/outer-rules";
import { DiskWorkspace } from "../system/files/workspace";
import { gitPort } from "../system/git/repository";
import { copiesOf } from "../system/proof/copies";
import { findAll } from "../system/sandbox/protected-files";
import type { Display } from "../system/shell/commands";
import { runHookCommand } from "../system/shell/hook-runner";
import { Virtualenvs } from "../system/shell/virtualenv";
import type { Agent } from "./agent";
import { CLAUDE_SETTINGS, deniedReadsAbove, deniedReadsIn, filesNamed } from "./found-files";
import { hideOtherKeys } from "./keys";
import { gatherHooks, gatherServers } from "./programs";
import { loadPrompts } from "./prompts";
import { consentedSettings } from "./workspace-settings";

export interface Controls {
  mode: Mode;
  /** Aborts when the user stops the task. */
  signal: AbortSignal;
  /** Aborts when the task is over, to release what it holds. */
  over: AbortSignal;
  takeSteering(): UserMessage[];
}

export interface Built {
  task: Task;
  warnings: string[];
  /** Adds to `warnings`, unless the chat has had this one. */
  warnOnce(text: string): void;
  /** What each workspace folder's paths start with. */
  prefixes: string[];
  /** In Auto mode: why there is no sandbox, and how to get one. */
  noSandbox?: string;
}

/** Copilot refuses a request with more. */
const MAX_EDITOR_TOOLS = 128;

const NO_LANGUAGE: { navigator: Navigator; problems: Problems } = {
  navigator: { find: async () => [], locate: async () => [], rename: async () => [] },
  problems: { async beforeEdit() {}, collect: async () => [] },
};

/** An Ending when no task can run. */
export async function buildTask(agent: Agent, controls: Controls): Promise<Built | Ending> {
  const { services, chat } = agent;
  const { host, commands, models } = services;
  const { mode, signal } = controls;
  const folders = host.folders();
  if (!folders.roots.length) {
    const answer = t("No folder is open. Open a folder for MyAgent to work in.");
    return { status: "error", answer, remedy: "openFolder" };
  }
  const warnings: string[] = [];
  const warn = (text: string): unknown => warnings.push(text);
  const warnOnce = (text: string): void => {
    if (!chat.events.some((event) => event.type === "notice" && event.text === text)) warn(text);
  };
  const gathering = { agent, folders, signal, warn: warnOnce };
  const plain = await consentedSettings(gathering);
  const claudeFiles = await filesNamed(CLAUDE_SETTINGS, gathering);
  const deniedPaths = [
    ...deniedReadsIn(claudeFiles, host.paths.userHome),
    ...(await deniedReadsAbove(gathering, host.paths.userHome)),
  ];
  const settings = { ...withProfile(plain), protectedPaths: [...plain.protectedPaths, ...deniedPaths] };
  for (const text of unknownNames(settings.permissions, "myagent.permissions.", TOOL_NAMES)) warnOnce(text);
  await hideOtherKeys(plain, host);
  if (!settings.dryRun && !hasModel(settings))
    return { status: "error", answer: t("No model is set up. Run MyAgent: Set Up Model."), remedy: "setUp" };

  const outputs = agent.outputs();
  const grants = (await services.grantFile()).forChat(chat.id);
  const sandbox =
    mode === "auto" ? await (await services.sandbox()).forTask(folders, settings, controls.over) : undefined;
  const confinement = typeof sandbox === "string" ? undefined : sandbox;
  const virtualenvs = new Virtualenvs(folders, host.interpreters);
  const finders = (await services.finders()).of(folders, settings.protectedPaths);
  const protection = { globs: settings.protectedPaths, find: () => findAll(finders) };
  const shell = commands.portFor(folders, outputs, displayOf(agent), confinement, virtualenvs, protection);
  const workspace = new DiskWorkspace(folders, host.ripgrep(), host.buffers);
  const git = gitPort(workspace, host.redact);
  const roots = folders.roots.map((root) => root.path);
  const prefixes = folders.roots.map((root) => root.prefix);
  const permissions = new PermissionManager({
    settings,
    mode,
    hasSandbox: confinement !== undefined,
    grants,
    dialect: shell.dialect,
    files: workspace,
    git,
    deniedPaths,
    roots,
  });

  const hooks = await gatherHooks(settings, claudeFiles, gathering);
  const serverConfigs = await gatherServers(settings, gathering);
  const [prompts, model, language, servers] = await Promise.all([
    loadPrompts(
      {
        host: host.name,
        install: host.paths.install,
        custom: settings.promptsDirectory,
        folders,
        isProtected: permissions.isProtected,
        shell: commands.shell.name,
      },
      warn,
    ),
    models.connect(settings, chosenProfile(plain)),
    host.language?.(workspace, permissions.isProtected),
    unlessAborted(
      services.mcp.forTask(serverConfigs, { roots: folders.roots, seconds: settings.timeout }, warn),
      signal,
    ),
  ]);
  const steering = { folders: prefixes, opensTask: false, warn: (text: string) => agent.warn(text) };
  const builtIn = BUILT_IN_TOOLS.filter((tool) => language || (tool !== navigate && !tool.asksLanguageServer)).map(
    (tool) => (tool === askUser && host.user.isAbsent ? { ...tool, hidden: true } : tool),
  );
  // One more is offered: `final_answer`.
  const room =
    settings.api === "vscode" ? MAX_EDITOR_TOOLS - 1 - builtIn.filter(({ hidden }) => !hidden).length : undefined;
  const leftOut = room === undefined ? [] : (servers?.tools ?? []).slice(room).map(({ spec }) => spec.name);
  if (leftOut.length)
    warnOnce(
      t("VS Code's models take {0} tools at most, so these are left out: {1}", MAX_EDITOR_TOOLS, leftOut.join(", ")),
    );
  const homeSkills = homeSkillsIn(host.paths.userHome);
  const hookParts = { commands, folders, virtualenvs, sandbox: confinement, redact: host.redact };
  const task: Task = {
    ...(language ?? NO_LANGUAGE),
    mode,
    signal,
    chat,
    settings,
    repositorySetsCheck: host.isSetByRepository("verifyCommand"),
    prompts,
    get tools() {
      return [...builtIn, ...(servers?.tools ?? []).slice(0, room)];
    },
    refreshTools: async () => servers && unlessAborted(servers.refresh(), signal),
    serverInstructions: servers?.instructions ?? [],
    hooks: {
      all: hooks.all,
      async run(hook, event, until) {
        if (await hooks.mayRun(hook))
          return runHookCommand(hookParts, hook, { session_id: chat.id, transcript_path: chat.file, ...event }, until);
        // A guard must not be switched off by changing its script.
        const stderr = "The hook's script has changed, and the user has not accepted that.";
        return { stdout: "", stderr, exitCode: hook.point === "PreToolUse" ? 2 : 1 };
      },
      absolute: ({ path }) =>
        path.startsWith("~/") ? `${host.paths.userHome}${path.slice(1)}` : folders.absolute(path),
    },
    homeSkills,
    interpreter: agent.interpreter,
    permissions,
    model,
    budget: models.budget(settings),
    workspace,
    parser: services.parser,
    codeIndex: await services.codeIndex(),
    shell,
    git,
    fetchPage: async (url) => (await import("../system/web-page")).fetchPage(url, signal),
    outerRules: () => outerRulesOf(folders, host.paths.shared),
    outputs,
    grants,
    checkpoint: checkpointOf(agent, workspace, controls),
    copies: copiesOf({ folders, blobs: services.snapshots.blobs, scratch: commands.scratch, shell }),
    reviewer: host.user.reviewer?.(),
    approver: {
      asksAboutChecks: host.user.asksAboutChecks,
      ask: (question, until) => host.user.ask(question, until, agent),
      inquire: host.user.inquire ?? ((_, until) => agent.waitForAnswer(until)),
    },
    progress: agent.live,
    tokenCounts: new Map(),
    takeSteering: () => Promise.all(controls.takeSteering().map((message) => withContext(task, message, steering))),
  };
  return { task, warnings, warnOnce, prefixes, noSandbox: typeof sandbox === "string" ? sandbox : undefined };
}

function checkpointOf({ services, chat }: Agent, workspace: DiskWorkspace, { signal, over }: Controls): Checkpoint {
  const { host, snapshots } = services;
  const lock = new FolderLock(host.paths.shared, workspace.folders);
  over.addEventListener("abort", () => lock.release());
  const owner = (): Owner => ({ chatId: chat.id, task: chat.events.findLastIndex(({ type }) => type === "task") });
  const checkpoint = new TaskCheckpoint({ snapshots, workspace, lock, owner, stop: signal, over });
  host.buffers?.watchUser(checkpoint, over);
  return checkpoint;
}

/** A command shows where the host puts it and, unless it runs in the background, in the chat. */
function displayOf({ services, live }: Agent): Display {
  return (request, interrupt) => {
    const view = services.host.user.showCommand(request, interrupt);
    let isAwaited = !request.background;
    return {
      write(text) {
        view.write(text);
        if (isAwaited) live.addOutput(text);
      },
      moveToBackground() {
        isAwaited = false;
        view.moveToBackground?.();
      },
      end: (state) => view.end(state),
    };
  };
}
