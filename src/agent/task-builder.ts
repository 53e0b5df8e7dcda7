/** Gathers what a task runs with, from the settings and the workspace as they are now. */

import type { Mode } from "../core/events";
import { PermissionManager } from "../core/harness/permission-manager";
import { t } from "../core/l10n";
import type { Interpreter } from "../core/ports";
import type { Ending, Task } from "../core/task";
import { BUILT_IN_TOOLS } from "../core/tools";
import { unlessAborted } from "../core/util";
import { modalApprover } from "../editor/dialogs";
import { watchTyping } from "../editor/documents/typing";
import { EditorWorkspace, workspaceFolders } from "../editor/documents/workspace";
import { EditorNavigator } from "../editor/language/navigator";
import { NewProblems } from "../editor/language/problems";
import type { InlineReview } from "../editor/review/review";
import { isSetByWorkspace, readSettings } from "../editor/settings";
import { TaskCheckpoint } from "../system/checkpoints/checkpoint";
import type { Snapshots } from "../system/checkpoints/snapshots";
import type { McpServers } from "../system/mcp/servers";
import type { Commands } from "../system/shell/commands";
import type { GrantFile } from "../system/store/grant-file";
import type { Chats } from "./chats";
import type { Live } from "./live";
import type { Models } from "./models";
import { loadPrompts } from "./prompts";

export interface Services {
  extensionPath: string;
  chats: Chats;
  commands: Commands;
  grantFile: GrantFile;
  interpreter: Interpreter;
  live: Live;
  mcp: McpServers;
  models: Models;
  review: InlineReview;
  snapshots: Snapshots;
}

export interface Controls {
  mode: Mode;
  signal: AbortSignal;
  /** Aborts when the task is over, to release what it listens to. */
  released: AbortSignal;
}

export interface Built {
  task: Task;
  warnings: string[];
  /** What each workspace folder's paths start with. */
  folders: string[];
}

/** An Ending when no task can run.  */
export async function buildTask(services: Services, { mode, signal, released }: Controls): Promise<Built | Ending> {
  const { chats, commands, grantFile, live, models } = services;
  const folders = workspaceFolders();
  if (!folders.roots.length)
    return {
      status: "error",
      answer: t("No folder is open. Open a folder for MyAgent to work in."),
      remedy: "openFolder",
    };
  const settings = readSettings();
  if (!settings.dryRun && !(settings.baseUrl && settings.model)) {
    return { status: "error", answer: t("No model is set up. Run MyAgent: Set Up Model."), remedy: "setUp" };
  }

  const warnings: string[] = [];
  const prompt = {
    extension: services.extensionPath,
    custom: settings.promptsDirectory,
    folders,
    shell: commands.shell.name,
  };
  const warn = (text: string): unknown => warnings.push(text);
  const [prompts, model, external = []] = await Promise.all([
    loadPrompts(prompt, warn),
    models.connect(settings),
    unlessAborted(services.mcp.toolsFor(settings, folders.roots[0]?.path, warn), signal),
  ]);
  const chat = chats.current;
  const outputs = chats.outputs();
  const grants = grantFile.forChat(chat.id);
  const shell = commands.portFor(folders, outputs);
  const workspace = new EditorWorkspace(folders);
  const permissions = new PermissionManager({
    settings,
    mode,
    grants,
    dialect: shell.dialect,
    files: workspace,
    roots: folders.roots.map((root) => root.path),
  });
  const task: Task = {
    mode,
    signal,
    takeSteering: async () => [],
    chat,
    settings,
    repositorySetsCheck: isSetByWorkspace("verifyCommand"),
    prompts,
    tools: [...BUILT_IN_TOOLS, ...external],
    navigator: new EditorNavigator(workspace),
    interpreter: services.interpreter,
    permissions,
    model,
    budget: models.budget(settings),
    workspace,
    shell,
    outputs,
    grants,
    checkpoint: new TaskCheckpoint(services.snapshots, folders, {
      bytesOf: (place) => workspace.bytesOf(place),
      typedIn: watchTyping(folders, released),
    }),
    problems: new NewProblems(workspace, permissions.isProtected),
    reviewer: services.review.forTask(),
    approver: modalApprover,
    progress: live,
  };
  return { task, warnings, folders: folders.roots.map((root) => root.prefix) };
}
