/** Set Up Model, Add Profile, Set API Key and switching models. */
import * as vscode from "vscode";
import type { Keys } from "../../agent/keys";
import type { Models } from "../../agent/models";
import { t } from "../../core/l10n";
import { isSameServer, normaliseBaseUrl } from "../../core/settings/base-url";
import { describeEffort, type ModelSettings, REASONING_EFFORTS } from "../../core/settings/model-settings";
import { chosenProfile } from "../../core/settings/profiles";
import type { Settings } from "../../core/settings/settings";
import { isRecord } from "../../core/util";
import { Endpoint } from "../../model/endpoint";
import { confirm, notify } from "../dialogs";
import { setting, settingsInForce, settingValues, writeModelSettings, writeSettings } from "../settings";
import { chooseLocalModel } from "./local-model";
import { askForKey, askForProfileName, limitFor, listEditorModels, pickModel, pickServer, type Where } from "./pickers";
import { reportConnection } from "./report-connection";

type Choice = Partial<ModelSettings> & { key?: string };

export class SetUp {
  constructor(
    private readonly keys: Keys,
    private readonly models: Models,
  ) {}

  /** For the chosen profile, if there is one. */
  async setUpModel(profile = setting("profile")): Promise<void> {
    const where = await pickServer();
    if (!where) return;
    const choice = await this.chooseIn(where, profile);
    const limit = choice?.model && (await limitFor(choice.baseUrl));
    const left = limit && (await leaveServer(choice.baseUrl, profile));
    if (!choice || !limit || !left) return;
    // Only now, so that cancelling any step leaves the working key alone.
    const { key, ...values } = choice;
    if (key && values.baseUrl) await this.keys.set(values.baseUrl, key, profile);
    await writeModelSettings({ ...values, ...limit, ...left }, profile);
    if (profile !== setting("profile")) await writeSettings({ profile });
    await reportConnection(this.models);
  }

  async addProfile(): Promise<void> {
    const name = await askForProfileName();
    if (name) await this.setUpModel(name);
  }

  async switchModel(): Promise<void> {
    const { api, baseUrl, profile } = settingsInForce();
    if (!baseUrl && api !== "vscode") return this.setUpModel();
    const choice = api === "vscode" ? await chooseInEditor() : await this.chooseAt(normaliseBaseUrl(baseUrl), profile);
    if (choice?.model) await writeModelSettings({ model: choice.model });
  }

  async switchReasoning(): Promise<void> {
    const current = settingsInForce().reasoningEffort;
    const items = (["", ...REASONING_EFFORTS] as const).map((effort) => ({
      effort,
      label: describeEffort(effort),
      description: effort === current ? t("In use") : undefined,
    }));
    const picked = await vscode.window.showQuickPick(items, { title: t("How long should the model think?") });
    if (picked) await writeModelSettings({ reasoningEffort: picked.effort });
  }

  async setApiKey(): Promise<void> {
    const settings = settingsInForce();
    if (!settings.baseUrl || settings.api === "vscode") return this.setUpModel();
    const baseUrl = normaliseBaseUrl(settings.baseUrl);
    const key = await askForKey(baseUrl, t("It is kept in VS Code's secret storage. Leave it empty to remove it."));
    if (key !== undefined) await this.keys.set(baseUrl, key, settings.profile);
  }

  private async chooseIn({ baseUrl, needsKey, isLocal }: Where, profile: string): Promise<Choice | undefined> {
    if (!isLocal) return baseUrl ? this.chooseAt(baseUrl, profile, needsKey) : chooseInEditor();
    const choice = await chooseLocalModel(baseUrl);
    return choice && { ...choice, ...(settingsInForce().api === "auto" ? {} : { api: "auto" }) };
  }

  private async chooseAt(given: string, profile: string, needsKey = false): Promise<Choice | undefined> {
    const hint = t("Leave it empty to keep the current key, or if the server needs none.");
    const typed = needsKey ? (await askForKey(given, hint))?.trim() : "";
    if (typed === undefined) return undefined;
    const current = settingsInForce();
    const key = typed || (await this.keys.ownedBy(current.profile, given));
    const isCurrent = profile === current.profile && isSameServer(given, current.baseUrl);
    const connect = async (baseUrl: string): Promise<Endpoint> => {
      const owner = isCurrent
        ? chosenProfile(settingValues() as Settings)
        : { name: profile, isElsewhere: profile !== "" && baseUrl !== setting("baseUrl") };
      const apiKey = key || (await this.keys.get(baseUrl, owner));
      return new Endpoint({
        baseUrl,
        apiKey,
        headers: isCurrent ? current.requestHeaders : {},
        timeout: current.timeout,
      });
    };
    const listing = { location: vscode.ProgressLocation.Window, title: t("Asking the server for its models") };
    const { baseUrl, models } = await vscode.window.withProgress(listing, async () => {
      const endpoint = await connect(given);
      const listed = await endpoint.listModels();
      const right = needsKey && !Array.isArray(listed) && (await endpoint.findBaseUrl());
      return right
        ? { baseUrl: right, models: await (await connect(right)).listModels() }
        : { baseUrl: given, models: listed };
    });
    // An API that was chosen for another server may not be there on this one.
    const api = current.api === "auto" || (isCurrent && current.api !== "vscode") ? {} : { api: "auto" as const };
    return { baseUrl, model: await pickModel(models), key, ...api };
  }
}

/** Headers and a key's variable were meant for the old server. Returns what removes them, if the user agrees. */
async function leaveServer(baseUrl: string | undefined, profile: string): Promise<object | undefined> {
  const current = settingsInForce();
  if (!baseUrl || profile !== current.profile || isSameServer(baseUrl, current.baseUrl)) return {};
  const own = current.profiles[profile];
  const names = [...Object.keys(current.requestHeaders), ...(isRecord(own) && own.keyVariable ? ["keyVariable"] : [])];
  if (!names.length) return {};
  const question = t("Remove what was set for the old server?");
  const detail = t(
    "{0} would otherwise be sent to {1}. To keep both servers, cancel and use Add Profile.",
    names.join(", "),
    baseUrl,
  );
  const removal = { requestHeaders: {}, ...(profile ? { keyVariable: undefined } : {}) };
  return (await confirm(question, detail, t("Remove"))) ? removal : undefined;
}

async function chooseInEditor(): Promise<Choice | undefined> {
  const models = await listEditorModels();
  if (models.length) return { api: "vscode", model: await pickModel(models) };
  notify(
    "warning",
    t("VS Code offers no language model. Sign in to an extension that provides one, such as GitHub Copilot."),
  );
  return undefined;
}
