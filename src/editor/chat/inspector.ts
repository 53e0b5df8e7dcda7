import fs from "node:fs";
import * as vscode from "vscode";
import { type Aspect, inspect } from "../../core/context/inspector";
import { t } from "../../core/l10n";
import type { Screen } from "./screen";

const SCHEME = "myagent-inspect";
/** VS Code does not open larger documents for extensions. */
const MAX_BYTES = 32 * 1024 * 1024;

/** Opens what lies behind a result or a turn, in a read-only editor. */
export class Inspector implements vscode.TextDocumentContentProvider {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(SCHEME, this);
  readonly onDidChange = this.changed.event;

  constructor(private readonly screen: Screen) {}

  /** `index` is the event's position in the chat. Without an aspect, it asks which. */
  async open(index: number, given?: Aspect): Promise<void> {
    const choices: (vscode.QuickPickItem & { aspect: Aspect })[] = [
      { aspect: "returned", label: t("What the tool returned") },
      { aspect: "observation", label: t("The observation made from it") },
      { aspect: "request", label: t("The request that the model got next") },
      { aspect: "cuts", label: t("What was cut or compacted") },
    ];
    const aspect = given ?? (await vscode.window.showQuickPick(choices, { title: t("Inspect") }))?.aspect;
    if (!aspect) return;
    const query = new URLSearchParams({ chat: this.screen.agent().chat.id, index: String(index), aspect }).toString();
    const uri = vscode.Uri.from({
      scheme: SCHEME,
      path: `/${aspect}-${index}.${aspect === "request" ? "json" : "txt"}`,
      query,
    });
    this.changed.fire(uri);
    await vscode.window.showTextDocument(uri, { preview: true });
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const query = new URLSearchParams(uri.query);
    const agent = this.screen.agent();
    if (query.get("chat") !== agent.chat.id)
      return t("This belongs to another chat. Open that chat from History first.");
    const { encode } = await import("../../model/encode");
    const saved = (id: string): string | undefined => {
      const file = agent.outputs().fileOf(id);
      if (!file) return undefined;
      return fs.statSync(file).size > MAX_BYTES
        ? t("The output is over 32 MB. It is saved in {0}", file)
        : fs.readFileSync(file, "utf8");
    };
    return inspect(agent.chat.events, Number(query.get("index")), query.get("aspect") as Aspect, { saved, encode });
  }

  dispose(): void {
    this.registration.dispose();
  }
}
