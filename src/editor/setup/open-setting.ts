/** Opens the setting that an ending names, at the place where its value is set. */
import { findNodeAtLocation, parseTree } from "jsonc-parser";
import * as vscode from "vscode";
import { isElsewhere, MODEL_DEFAULTS } from "../../core/settings/model-settings";
import type { Settings } from "../../core/settings/settings";
import { isRecord } from "../../core/util";
import { settingValues } from "../settings";

/** Each message that leads here names its setting, in every language, or else the profile that is not valid. */
export async function openSettingNamedIn(message: string): Promise<void> {
  const settings = settingValues() as Settings;
  const { profile, profiles } = settings;
  const name = [...message.matchAll(/myagent\.(\w+)/g)]
    .map(([, each = ""]) => each)
    .findLast((each) => each in settings);
  const own = profiles[profile];
  const isProfiles = isRecord(own) && (!name || name in own || (name in MODEL_DEFAULTS && isElsewhere(settings, own)));
  if (isProfiles) return openInJson(["myagent.profiles", profile, name ?? ""]);
  await vscode.commands.executeCommand(
    "workbench.action.openSettings",
    name ? `@id:myagent.${name}` : "@ext:myagent.myagent",
  );
}

/** The settings editor cannot show a value inside an object. */
async function openInJson(keys: string[]): Promise<void> {
  await vscode.commands.executeCommand("workbench.action.openApplicationSettingsJson");
  const editor = vscode.window.activeTextEditor;
  const tree = editor && parseTree(editor.document.getText());
  const node = tree && (findNodeAtLocation(tree, keys) ?? findNodeAtLocation(tree, keys.slice(0, -1)));
  if (!editor || !node) return;
  const start = editor.document.positionAt(node.offset);
  editor.selection = new vscode.Selection(
    start,
    node.children ? start : editor.document.positionAt(node.offset + node.length),
  );
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenter);
}
