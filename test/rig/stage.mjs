// What a test in the editor starts with, in either suite: empty folders, a new chat, and a scripted model of its own.
import assert from "node:assert/strict";
import { emptyFolder, filesIn } from "./files.mjs";
import { call, startScriptedModel } from "./scripted-model.mjs";

export const TEST_API_KEY = "sk-test-not-a-real-key-7f3a9c";

/** The developer's own keys stay out of the editor under test. */
export const TEST_ENV = { MYAGENT_API_KEY: TEST_API_KEY, OPENAI_API_KEY: undefined, MYAGENT_LOCAL_SERVERS: "" };

const UNASKED = { write_file: "auto", edit_file: "auto", run_command: "auto" };

/** `editor` has inHost, command and configure. Returns the test's helpers, and `strike()`, which undoes the test. */
export async function setStage(editor, workspace) {
  const model = await startScriptedModel();
  const files = filesIn(workspace.root);
  const touched = new Set();

  /** User settings, by their full names, for this test only. */
  function configure(settings) {
    for (const name of Object.keys(settings)) touched.add(name);
    return editor.configure(settings);
  }

  /** Every tool runs unasked, except as `levels` say. */
  const permit = (levels) => configure({ "myagent.permissions": { ...UNASKED, ...levels } });

  /** Resolves to the TaskResult. */
  const runTask = (task = "Do the task.") => awaitedLater(editor.command("myagent.runTask", task));

  /** Has the model make one call, and resolves to the result that it was shown. */
  function useTool(name, args) {
    model.queue(call(name, args));
    const shown = runTask().then(({ status, answer }) => {
      assert.equal(status, "done", answer);
      return model.requests.at(-1).results.at(-1);
    });
    return awaitedLater(shown);
  }

  /** Shows a file in a tab, and resolves to the text of its buffer. */
  const show = (name) => editor.inHost(showFile, files.path(name));

  async function strike() {
    await editor.command("myagent.stop");
    await model.close();
    await editor.inHost(tidyWindow);
    await editor.configure(Object.fromEntries([...touched].map((name) => [name, undefined])));
    for (const folder of workspace.folders) emptyFolder(folder);
    if (model.errors.length) throw model.errors[0];
  }

  await configure({ "myagent.baseUrl": model.url, "myagent.model": "scripted", "myagent.permissions": UNASKED });
  await editor.command("myagent.newChat");
  return { model, files, configure, permit, runTask, useTool, show, strike };
}

/** A test may hold a promise while it answers a dialog. If it fails first, that is the failure to report. */
function awaitedLater(promise) {
  promise.catch(() => {});
  return promise;
}

async function showFile(vscode, file) {
  const { document } = await vscode.window.showTextDocument(vscode.Uri.file(file), { preview: false });
  return document.getText();
}

async function tidyWindow(vscode) {
  const { executeCommand, getCommands } = vscode.commands;
  if ((await getCommands()).includes("myagent.resetPermissions")) await executeCommand("myagent.resetPermissions");
  // Closing an unsaved file would ask.
  for (const document of vscode.workspace.textDocuments) {
    if (!document.isDirty) continue;
    await vscode.window.showTextDocument(document);
    await executeCommand("workbench.action.revertAndCloseActiveEditor");
  }
  await vscode.window.tabGroups.close(vscode.window.tabGroups.all.flatMap((group) => group.tabs));
  await executeCommand("workbench.action.closePanel");
  await executeCommand("notifications.clearAll");
}
