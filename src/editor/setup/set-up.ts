/** Set Up Model, Set API Key and switching models. */
import * as vscode from "vscode";
import type { Keys } from "../../agent/keys";
import { PRESETS, type Preset } from "../../agent/presets";
import { t } from "../../core/l10n";
import type { Settings } from "../../core/settings";
import { messageOf } from "../../core/util";
import { normaliseBaseUrl } from "../../model/base-url";
import { notify, withoutLinks } from "../dialogs";
import { setting, writeSettings } from "../settings";

export class SetUp {
  constructor(
    private readonly keys: Keys,
    /** Makes one small, counted request with the current settings. Returns what went wrong, if anything. */
    private readonly testConnection: (signal: AbortSignal) => Promise<string | undefined>,
  ) {}

  async setUpModel(): Promise<void> {
    const items: (vscode.QuickPickItem & { preset?: Preset })[] = [
      ...PRESETS.map((preset) => ({ label: preset.label, description: preset.baseUrl, preset })),
      { label: t("Another server…"), description: t("Any OpenAI-compatible URL") },
    ];
    const picked = await vscode.window.showQuickPick(items, {
      title: t("Where does the model run?"),
      ignoreFocusOut: true,
    });
    const baseUrl = picked && (picked.preset?.baseUrl ?? (await askForUrl()));
    if (!baseUrl) return;
    const { preset } = picked;
    const hint = t("Leave it empty to keep the current key, or if the server needs none.");
    const key = !preset || preset.keyShape ? (await askForKey(baseUrl, hint))?.trim() : "";
    if (key === undefined) return;
    const model = await this.pickModel(baseUrl, key);
    const limit = model && (await limitFor(baseUrl, preset));
    if (!limit) return;
    // Only now, so that cancelling any step leaves the working key alone.
    if (key) await this.keys.set(baseUrl, key);
    await writeSettings({ baseUrl, model, ...limit });
    await this.reportConnection(model);
  }

  async switchModel(): Promise<void> {
    if (!setting("baseUrl")) return this.setUpModel();
    const model = await this.pickModel(normaliseBaseUrl(setting("baseUrl")));
    if (model) await writeSettings({ model });
  }

  async setApiKey(): Promise<void> {
    if (!setting("baseUrl")) return this.setUpModel();
    const baseUrl = normaliseBaseUrl(setting("baseUrl"));
    const key = await askForKey(baseUrl, t("It is kept in VS Code's secret storage. Leave it empty to remove it."));
    if (key !== undefined) await this.keys.set(baseUrl, key);
  }

  private async pickModel(baseUrl: string, newKey?: string): Promise<string | undefined> {
    const { Endpoint } = await import("../../model/endpoint");
    const endpoint = new Endpoint({
      baseUrl,
      apiKey: newKey || (await this.keys.get(baseUrl)),
      timeout: setting("timeout"),
    });
    const listing = { location: vscode.ProgressLocation.Window, title: t("Asking the server for its models") };
    const models = await vscode.window.withProgress(listing, () => endpoint.listModels());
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
    const prompt = Array.isArray(models)
      ? undefined
      : withoutLinks(this.keys.redact(`${models.message} ${models.advice}`));
    return (await vscode.window.showInputBox({ title, prompt, value: setting("model"), ignoreFocusOut: true }))?.trim();
  }

  private async reportConnection(model: string): Promise<void> {
    const stop = new AbortController();
    const options = {
      location: vscode.ProgressLocation.Notification,
      title: t("Testing the connection"),
      cancellable: true,
    };
    const problem = await vscode.window.withProgress(options, (_, token) => {
      token.onCancellationRequested(() => stop.abort());
      return this.testConnection(stop.signal);
    });
    if (stop.signal.aborted) return;
    if (problem) notify("error", this.keys.redact(problem));
    else notify("info", t("{0} answered. MyAgent is ready.", model));
  }
}

async function askForUrl(): Promise<string | undefined> {
  const text = await vscode.window.showInputBox({
    title: t("The server's base URL"),
    value: setting("baseUrl"),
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

function askForKey(baseUrl: string, prompt: string): Thenable<string | undefined> {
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

/** Offers a free tier's allowance as the monthly limit, and takes it away again on leaving that provider. Undefined if cancelled. */
async function limitFor(baseUrl: string, preset: Preset | undefined): Promise<Partial<Settings> | undefined> {
  if (!preset?.freeRequests) {
    const left = PRESETS.find((each) => each.baseUrl === setting("baseUrl") && each.baseUrl !== baseUrl);
    return left?.freeRequests === setting("monthlyRequestLimit") ? { monthlyRequestLimit: 0 } : {};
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
