/** The questions of setting up a model. Each answer is undefined when the user cancels. */
import * as vscode from "vscode";
import { findLocalServers, LOCAL_MS } from "../../agent/local-servers";
import { PRESETS } from "../../agent/presets";
import { t } from "../../core/l10n";
import type { Failure } from "../../core/ports/model";
import { normaliseBaseUrl } from "../../core/settings/base-url";
import type { ModelSettings } from "../../core/settings/model-settings";
import { messageOf, within } from "../../core/util";
import type { ListedModel } from "../../model/describe";
import { withoutLinks } from "../dialogs";
import { nameOf } from "../language-models";
import { profileNames, settingsInForce } from "../settings";

/** With none of these, it is VS Code's own models. */
export interface Where {
  baseUrl?: string;
  needsKey?: boolean;
  /** On this computer: at `baseUrl`, or else on any server. */
  isLocal?: boolean;
}

export async function pickServer(): Promise<Where | undefined> {
  const [running, editorModels] = await Promise.all([runningServers(), within(LOCAL_MS, listEditorModels())]);
  const other = { label: t("Another server…"), description: t("Any OpenAI-compatible URL") };
  const local = { label: t("A model on this computer"), description: t("Free, and needs no account"), isLocal: true };
  const inEditor = { label: t("VS Code's language models"), description: t("No key needed") };
  const presets = PRESETS.filter(({ baseUrl }) => !running.some((each) => each.baseUrl === baseUrl)).map(
    ({ label, baseUrl, keyShape }) => ({ label, description: baseUrl, baseUrl, needsKey: Boolean(keyShape) }),
  );
  const ordered = editorModels?.length ? [inEditor, ...presets] : [...presets, inEditor];
  const items: (vscode.QuickPickItem & Where)[] = [local, ...running, ...ordered, other];
  const picked = await vscode.window.showQuickPick(items, {
    title: t("Where does the model run?"),
    ignoreFocusOut: true,
  });
  if (picked !== other) return picked;
  const baseUrl = await askForUrl();
  return baseUrl ? { baseUrl, needsKey: true } : undefined;
}

async function runningServers(): Promise<(vscode.QuickPickItem & Where)[]> {
  return (await findLocalServers(process.env)).map(({ label, baseUrl, models }) => ({
    label,
    description: baseUrl,
    detail: t("Running now. Models: {0}", models.length),
    baseUrl,
    isLocal: true,
  }));
}

export async function listEditorModels(): Promise<ListedModel[]> {
  return (await vscode.lm.selectChatModels()).map((model) => ({ id: nameOf(model), window: model.maxInputTokens }));
}

/** A failure to list the models is shown, and the name can still be typed. */
export async function pickModel(models: ListedModel[] | Failure): Promise<string | undefined> {
  const title = t("Which model?");
  if (Array.isArray(models) && models.length) {
    const items = models.map(({ id, window }) => ({
      id,
      label: id,
      description: window ? t("{0} tokens", window) : undefined,
    }));
    const typed = { id: undefined, label: t("Type a name…"), alwaysShow: true };
    const picked = await vscode.window.showQuickPick([...items, typed], { title, ignoreFocusOut: true });
    if (picked !== typed) return picked?.id;
  }
  const prompt = Array.isArray(models) ? undefined : withoutLinks(`${models.message} ${models.advice}`);
  return (
    await vscode.window.showInputBox({ title, prompt, value: settingsInForce().model, ignoreFocusOut: true })
  )?.trim();
}

export async function askForProfileName(): Promise<string | undefined> {
  const name = await vscode.window.showInputBox({
    title: t("The profile's name"),
    placeHolder: t("local, large, work…"),
    ignoreFocusOut: true,
    validateInput: (value) =>
      value.trim() && profileNames().includes(value.trim()) ? t("That name is taken.") : undefined,
  });
  return name?.trim() || undefined;
}

async function askForUrl(): Promise<string | undefined> {
  const text = await vscode.window.showInputBox({
    title: t("The server's base URL"),
    value: settingsInForce().baseUrl,
    placeHolder: "http://localhost:8000/v1",
    ignoreFocusOut: true,
    validateInput(value) {
      try {
        return void normaliseBaseUrl(value);
      } catch (error) {
        return messageOf(error);
      }
    },
  });
  return text && normaliseBaseUrl(text);
}

export function askForKey(baseUrl: string, prompt: string): Thenable<string | undefined> {
  return vscode.window.showInputBox({
    title: t("API key for {0}", baseUrl),
    prompt,
    placeHolder: PRESETS.find((preset) => preset.baseUrl === baseUrl)?.keyShape,
    password: true,
    ignoreFocusOut: true,
    validateInput: (value) =>
      /^\s*[!-~]*\s*$/.test(value) ? undefined : t("A key has no spaces or non-ASCII characters."),
  });
}

/** Offers a free tier's allowance as the monthly limit, and takes it away again on leaving that provider. */
export async function limitFor(baseUrl: string | undefined): Promise<Partial<ModelSettings> | undefined> {
  const preset = PRESETS.find((each) => each.baseUrl === baseUrl);
  const current = settingsInForce();
  if (!preset?.freeRequests) {
    const left = PRESETS.find((each) => each.baseUrl === current.baseUrl && each.baseUrl !== baseUrl);
    return left?.freeRequests === current.monthlyRequestLimit ? { monthlyRequestLimit: 0 } : {};
  }
  const choices = [
    {
      label: t("Stop at {0} requests a month", preset.freeRequests),
      detail: t("Only MyAgent's own requests are counted."),
      limit: preset.freeRequests,
    },
    { label: t("No limit"), limit: 0 },
  ];
  const picked = await vscode.window.showQuickPick(choices, {
    title: t("Stay within the free allowance?"),
    ignoreFocusOut: true,
  });
  return picked && { monthlyRequestLimit: picked.limit };
}
