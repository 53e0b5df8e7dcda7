/** "A model on this computer": from no server at all to a model that is ready to be tested. */
import os from "node:os";
import * as vscode from "vscode";
import { findLocalServers, type LocalServer } from "../../agent/local-servers";
import { t } from "../../core/l10n";
import { messageOf, sleep } from "../../core/util";
import { Endpoint } from "../../model/endpoint";
import { bestFor, DOWNLOADS, type Download, fits, hubName } from "../../model/local/downloads";
import { confirm, notify, withCancel, withoutLinks } from "../dialogs";
import { WORKING_WINDOW } from "./report-connection";

const LOOK_AGAIN_MS = 1500;
const WINDOW = 16_384;

type Item = vscode.QuickPickItem & { server?: LocalServer; id?: string; download?: Download };

const gigabytes = (bytes: number): string => t("{0} GB", Math.round(bytes / 1e8) / 10);
/** A container may have less than its machine. */
const memoryHere = (): number => Math.min(os.totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);

/** Undefined when the user cancels. With `only`, the other servers are left out. */
export async function chooseLocalModel(only?: string): Promise<{ baseUrl: string; model: string } | undefined> {
  const running = (await findLocalServers(process.env)).filter(({ baseUrl }) => !only || baseUrl === only);
  const servers = running.length ? running : await waitForServer();
  const picked = servers && (await pickModel(servers));
  const { server, id, download } = picked ?? {};
  if (!server) return undefined;
  const found = download ? await fetchModel(server, download) : id;
  const model = found && (await withWorkingWindow(server, found));
  return model ? { baseUrl: server.baseUrl, model } : undefined;
}

function waitForServer(): Promise<LocalServer[] | undefined> {
  const isWindows = process.platform === "win32";
  const command = isWindows
    ? "irm https://ollama.com/install.ps1 | iex"
    : "curl -fsSL https://ollama.com/install.sh | sh";
  const title = t("No model server is running. Install Ollama, or start your server");
  return showStepUntil(title, command, () => true, isWindows ? "powershell.exe" : undefined);
}

/** Offers a command for the user to run, and goes on by itself once some server `isReady`. */
async function showStepUntil(
  title: string,
  command: string,
  isReady: (server: LocalServer) => boolean,
  shellPath?: string,
): Promise<LocalServer[] | undefined> {
  const closed = new AbortController();
  const picker = Object.assign(vscode.window.createQuickPick(), {
    title,
    placeholder: t("Set-up goes on by itself once the server answers"),
    items: [
      { label: `$(terminal) ${t("Type this into a terminal, for you to run")}`, detail: command, alwaysShow: true },
    ],
    busy: true,
    ignoreFocusOut: true,
  });
  picker.onDidHide(() => closed.abort());
  picker.onDidAccept(() => {
    const terminal = vscode.window.createTerminal({ name: t("Set Up Model"), shellPath });
    terminal.sendText(command, false);
    terminal.show();
  });
  picker.show();
  try {
    while (!closed.signal.aborted) {
      await sleep(LOOK_AGAIN_MS, closed.signal);
      const ready = (await findLocalServers(process.env)).filter(isReady);
      if (ready.length && !closed.signal.aborted) return ready;
    }
    return undefined;
  } finally {
    picker.dispose();
  }
}

async function pickModel(servers: LocalServer[]): Promise<Item | undefined> {
  const memory = memoryHere();
  const present = servers.flatMap((server) => server.models.map((model) => ({ ...model, server })));
  const downloader = servers.find(({ download }) => download);
  const absent = DOWNLOADS.filter((each) => !present.some(({ id }) => id === each.ollama || id === hubName(each)))
    .filter((each) => downloader && (fits(each, memory) || each === DOWNLOADS[0]))
    .map((download) => ({ bytes: download.bytes, server: downloader, download }));
  const best = bestFor(present, memory) ?? bestFor(absent, memory);
  const itemOf = (model: Omit<Item, "label"> & { bytes?: number }): Item => ({
    ...model,
    label: model.download
      ? `$(cloud-download) ${t("Download {0}", model.download.name)}`
      : (model.id ?? "").replaceAll("$(", "("),
    description: [model.bytes && gigabytes(model.bytes), model.server?.label].filter(Boolean).join(" · "),
    detail: !fits(model, memory)
      ? t("It may not fit this computer's {0} of memory.", gigabytes(memory))
      : model === best && model.bytes
        ? t("Recommended: it fits this computer's {0} of memory.", gigabytes(memory))
        : undefined,
  });
  const all = [...present, ...absent].sort((a, b) => Number(b === best) - Number(a === best));
  if (all.length)
    return vscode.window.showQuickPick(all.map(itemOf), { title: t("Which model?"), ignoreFocusOut: true });
  notify("warning", t("{0} has no model. Load one there, and run Set Up Model again.", servers[0]?.label ?? ""));
  return undefined;
}

/** Resolves to the model's name on the server. */
async function fetchModel(server: LocalServer, what: Download): Promise<string | undefined> {
  const question = t("Download {0}?", what.name);
  const detail = t(
    "It is about {0}. {1} downloads it, and keeps it on this computer.",
    gigabytes(what.bytes),
    server.label,
  );
  if (!(await confirm(question, detail, t("Download")))) return undefined;
  for (;;) {
    try {
      const outcome = await withCancel(t("Downloading {0}", what.name), async (signal, progress) => {
        let shown = 0;
        const report = (done: number, total: number): void => {
          const percent = total ? Math.max(shown, (100 * done) / total) : shown;
          progress.report({
            increment: percent - shown,
            message: `${gigabytes(done)} / ${gigabytes(total || what.bytes)}`,
          });
          shown = percent;
        };
        return { model: await server.download?.(what, report, signal) };
      });
      if (outcome) return outcome.model ?? (await fetchByHand(server, what));
      const paused = t("The download is paused. Choose the model in Set Up Model again to go on with it.");
      notify("info", server.keepsDownloading ? t("The download goes on in {0}.", server.label) : paused);
      return undefined;
    } catch (error) {
      const text = withoutLinks(t("The download failed: {0}", messageOf(error)));
      if (!(await confirm(text, t("What has arrived is kept."), t("Retry")))) return undefined;
    }
  }
}

/** An older llama.cpp downloads a model only as it starts. */
async function fetchByHand({ baseUrl }: LocalServer, what: Download): Promise<string | undefined> {
  const model = hubName(what);
  const command = `llama-server -hf ${model} -c ${WINDOW} --port ${new URL(baseUrl).port}`;
  const title = t("This llama.cpp downloads only as it starts. Stop it, and start it with the model");
  const [server] =
    (await showStepUntil(title, command, (each) => each.baseUrl === baseUrl && each.models.length > 0)) ?? [];
  return (server?.models.find(({ id }) => id === model) ?? server?.models[0])?.id;
}

/** Where the window cannot be made larger from here, the connection's test says how to. */
async function withWorkingWindow(server: LocalServer, model: string): Promise<string | undefined> {
  if (!server.widen) return model;
  return withCancel(t("Loading {0}", model), async (signal) => {
    const { window = 0 } = await new Endpoint({ baseUrl: server.baseUrl, timeout: 600 }).describe(model);
    if (window >= WORKING_WINDOW || signal.aborted) return model;
    const wider = await server.widen?.(model, WINDOW, signal).catch(() => undefined);
    if (wider && wider !== model)
      notify("info", t("{0} is {1} with a window of {2} tokens. It takes no more disk space.", wider, model, WINDOW));
    return wider ?? model;
  });
}
