/** VS Code as a host for agents. */

import os from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import type { Agent } from "../agent/agent";
import type { Host } from "../agent/host";
import type { Keys } from "../agent/keys";
import { titleOf } from "../core/views/transcript";
import { sha256 } from "../system/files/disk";
import { ListingMemory } from "../system/files/listing-memory";
import { editorRipgrepFolders, findRipgrep } from "../system/files/ripgrep";
import { homeFolder } from "../system/store/home";
import type { Approvals } from "./approvals";
import { notify } from "./dialogs";
import { EditorBuffers } from "./documents/buffers";
import { workspaceFolders } from "./documents/workspace";
import { pythonInterpreters } from "./language/python";
import type { InlineReview } from "./review/review";
import { isSetByWorkspace, settingValues, userSetting } from "./settings";
import { terminalDisplay } from "./terminal";

interface Parts {
  keys: Keys;
  review: InlineReview;
  approvals: Approvals;
  isOnScreen(agent: Agent): boolean;
}

export function editorHost(context: vscode.ExtensionContext, { keys, review, approvals, isOnScreen }: Parts): Host {
  const buffers = new EditorBuffers();
  const memory = new ListingMemory();
  return {
    name: "VS Code",
    paths: {
      install: context.extensionPath,
      storage: workspaceStorage(context),
      allStorage: context.globalStorageUri.fsPath,
      shared: homeFolder(),
      userHome: os.homedir(),
    },
    folders: () => workspaceFolders(memory),
    settings: settingValues,
    isSetByRepository: isSetByWorkspace,
    apiKey: (baseUrl, profile) => keys.get(baseUrl, profile),
    editorModels: async (timeout) => (await import("./language-models")).editorModels(timeout),
    redact: keys.redact,
    hide: keys.hide,
    userSetting,
    state: context.globalState,
    ripgrep: () => findRipgrep(editorRipgrepFolders(vscode.env.appRoot)),
    user: {
      ask: (question, signal, asker) =>
        approvals.ask(question, signal, () => (isOnScreen(asker) ? undefined : titleOf(asker.chat.events))),
      reviewer: () => review.forTask(),
      showCommand: terminalDisplay(),
      warn: (text) => notify("warning", text),
    },
    interpreters: pythonInterpreters,
    buffers,
    async language(workspace, isProtected) {
      const [{ EditorNavigator }, { NewProblems }] = await Promise.all([
        import("./language/navigator"),
        import("./language/problems"),
      ]);
      return { navigator: new EditorNavigator(workspace, buffers), problems: new NewProblems(workspace, isProtected) };
    },
  };
}

/** This workspace's folder in our storage. Not `storageUri`: VS Code gives a second window on one workspace another. */
function workspaceStorage(context: vscode.ExtensionContext): string {
  const identity = vscode.workspace.workspaceFile ?? vscode.workspace.workspaceFolders?.[0]?.uri;
  const name = identity ? sha256(identity.path).slice(0, 16) : "none";
  return path.join(context.globalStorageUri.fsPath, "workspaces", name);
}
