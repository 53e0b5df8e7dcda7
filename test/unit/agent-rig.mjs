// Real agents on real folders, with a scripted server and no editor.
import { fileURLToPath } from "node:url";
import { rgPath } from "@vscode/ripgrep";
import { onTestFinished } from "vitest";
import { Chats } from "../../src/agent/chats";
import { nextRevert, revertChanges } from "../../src/agent/revert";
import { Services } from "../../src/agent/services";
import { Folders } from "../../src/system/files/folders";
import { call, startScriptedModel } from "../rig/scripted-model.mjs";
import { scratch } from "./scratch.mjs";

const install = fileURLToPath(new URL("../..", import.meta.url));
const UNASKED = { write_file: "auto", edit_file: "auto", run_command: "auto" };

export const message = (text) => ({ text, attachments: [], images: [] });

export const revertLast = (agent) => revertChanges(agent, nextRevert(agent.services, agent.chat.events));

/**
 * One host. Two that are given the same `files` and `shared` are like two windows on one folder, and with the same
 * `storage` too, like one window before and after a reload.
 */
export async function openHost({
  files = scratch(),
  folder = files.root,
  shared = scratch().root,
  storage = scratch().root,
  settings,
  ask,
  interpreters,
  userHome,
} = {}) {
  const model = await startScriptedModel();
  const services = new Services({
    paths: { install, storage, shared, userHome },
    interpreters,
    folders: () => new Folders([{ name: "work", path: folder }]),
    settings: () => ({ baseUrl: model.url, model: "scripted", permissions: UNASKED, ...settings }),
    isSetByRepository: () => false,
    apiKey: async () => undefined,
    redact: (text) => text,
    hide() {},
    state: { get() {}, update() {} },
    ripgrep: () => rgPath,
    user: { ask, showCommand: () => ({ write() {}, end() {} }), warn() {} },
  });
  const chats = new Chats(services, { onEvent() {}, onChange() {} });
  onTestFinished(async () => {
    await Promise.all(chats.openAgents.map((agent) => agent.stop()));
    chats.dispose();
    await services.dispose();
    await model.close();
  });
  const agent = chats.create();
  /** Runs a task in which the model gives these replies. */
  const run = (...replies) => {
    model.queue(...replies);
    return agent.send(message("Do the task."));
  };
  return {
    ...{ files, shared, storage, model, chats, services, agent, run },
    /** Has the model make one call, and resolves to its result. */
    use: (name, args) => run(call(name, args)).then(() => model.requests.at(-1).results.at(-1)),
    sent: (index = -1) => JSON.stringify(model.requests.at(index).messages.slice(1)),
    ofType: (type) => agent.chat.events.filter((event) => event.type === type),
    warnings: () => agent.chat.events.flatMap(({ level, text }) => (level === "warning" ? text : [])),
  };
}
