/** The walkthrough's example: a small project whose test fails. */
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";

/** package.json starts the extension in a folder that holds this file, so that the walkthrough goes on there. */
const MARK = ".myagent-example";
const REGISTER_MS = 500;

const exampleFolder = (): string => path.join(os.homedir(), "myagent-example");

/** Files that are there already stay as the user has left them. */
export async function openExample(install: string): Promise<void> {
  const folder = exampleFolder();
  fs.cpSync(path.join(install, "examples"), folder, { recursive: true, force: false });
  const open = vscode.workspace.workspaceFolders ?? [];
  if (open[0]?.uri.fsPath === folder) return showTaskStep();
  fs.writeFileSync(path.join(folder, MARK), "");
  await vscode.commands.executeCommand("vscode.openFolder", vscode.Uri.file(folder), {
    forceNewWindow: open.length > 0,
  });
}

export function resumeWalkthrough(): void {
  const folder = exampleFolder();
  if (vscode.workspace.workspaceFolders?.[0]?.uri.fsPath !== folder || !fs.existsSync(path.join(folder, MARK))) return;
  fs.rmSync(path.join(folder, MARK), { force: true });
  // A new window opens VS Code's own chat there, which a newcomer would take for ours.
  void vscode.commands.executeCommand("workbench.action.closeAuxiliaryBar").then(showTaskStep);
}

async function showTaskStep(): Promise<void> {
  await vscode.commands.executeCommand("myagent.chat.focus");
  await openWalkthrough("task");
}

export async function openWalkthrough(step?: string): Promise<void> {
  const category = "myagent.myagent#start";
  const open = (): Thenable<unknown> =>
    vscode.commands.executeCommand("workbench.action.openWalkthrough", step ? { category, step } : category);
  // VS Code reads the extensions' walkthroughs only once a window has opened one, and in a new profile shows its own meanwhile.
  await open();
  await sleep(REGISTER_MS);
  await open();
  // It ticks a step only for what changes from now on, and the model may have been set up before.
  const settings = vscode.workspace.getConfiguration("myagent");
  const hasModel = Boolean(settings.get("model") || settings.get("profile"));
  await vscode.commands.executeCommand("setContext", "myagent.hasModel", hasModel);
}
