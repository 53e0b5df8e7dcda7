// `npm start`: builds MyAgent, finds a model and opens an editor with both.
// This file starts before anything is installed, so what needs a package is imported late.
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { hasDisplay } from "./lib/editor/display.mjs";
import { chooseEndpoint } from "./lib/endpoint.mjs";
import { runScript } from "./lib/exit.mjs";
import { projectRoot } from "./lib/paths.mjs";
import { prepareMachine } from "./lib/prepare.mjs";
import { npm } from "./lib/programs.mjs";
import { scratchFolder } from "./lib/scratch.mjs";
import { printResult, transcriptPrinter } from "./lib/transcript.mjs";

const USAGE = `Usage: npm start [-- OPTIONS]             open an editor with MyAgent
       npm start -- --yes [OPTIONS] "task"  run one task, allowing its edits and commands; exit 0 if it ends done
                                            and its check does not fail

  --folder DIR             work in DIR itself, not in a scratch copy of examples/
  --model-file FILE.gguf   serve this model with llama.cpp

The model is otherwise MYAGENT_BASE_URL (with MYAGENT_MODEL and MYAGENT_API_KEY), else a running Ollama, LM Studio
or llama.cpp, else a small one that is downloaded.`;

/** Nobody would answer a question, and the task would wait for ever. */
const UNATTENDED = {
  "myagent.permissions": { write_file: "auto", edit_file: "auto", run_command: "auto", ask_user: "deny" },
};

function readArguments() {
  const [flag, text] = [{ type: "boolean" }, { type: "string" }];
  const options = { yes: flag, help: flag, folder: text, "model-file": text };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (values.help) return { help: true };
  const task = positionals.join(" ").trim();
  if (Boolean(values.yes) !== Boolean(task)) throw new Error(`--yes and a task go together.\n\n${USAGE}`);

  // npm runs scripts in the project's root, and INIT_CWD is where the user was.
  const resolve = (file) => file && path.resolve(process.env.INIT_CWD ?? ".", file);
  const folder = resolve(values.folder);
  if (folder && !fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`${folder} is not a folder.`);
  }
  return { task, folder, modelFile: resolve(values["model-file"]) };
}

function copyExample() {
  const folder = path.join(scratchFolder("start").folder, "example");
  fs.cpSync(path.join(projectRoot, "examples"), folder, { recursive: true });
  return folder;
}

async function runUnattended({ openEditor }, options, task) {
  const editor = await openEditor({ ...options, settings: { ...options.settings, ...UNATTENDED } });
  const { declineDialogs } = await import("./lib/editor/workbench.mjs");
  try {
    declineDialogs(editor.page, (text) => console.log(`  ! Declined, as nobody is here to ask: ${text}`));
    await editor.inHost(async (vscode, listener) => {
      const myagent = await vscode.extensions.getExtension("myagent.myagent").activate();
      myagent.onEvent(listener);
    }, transcriptPrinter());
    console.log(`Editor: ${editor.name}\nTask: ${task}`);
    const result = await editor.command("myagent.runTask", task);
    printResult(result);
    return result.status === "done" && result.report.task !== "failed" ? 0 : 1;
  } finally {
    await editor.close();
  }
}

async function showWindow({ openEditor }, options) {
  const editor = await openEditor({ ...options, visible: true });
  await editor.command("myagent.chat.focus");
  console.log("Close the window, or press Ctrl+C, to finish.");
  await editor.page.waitForEvent("close", { timeout: 0 });
  await editor.close();
}

async function printAddress({ serveEditor }, options) {
  const { url, password } = await serveEditor(options);
  console.log(`\nThere is no display. Open this address (over SSH, forward its port first):\n\n  ${url}`);
  console.log(`  Password: ${password}\n\nMyAgent's icon is in the activity bar. Press Ctrl+C to finish.`);
  // The server keeps this process alive.
  await new Promise(() => {});
}

await runScript(async () => {
  const { help, task, folder, modelFile } = readArguments();
  if (help) return console.log(USAGE);
  await prepareMachine({ window: Boolean(task) || hasDisplay });
  console.log("Building myagent.vsix");
  npm(["run", "package"], { quiet: true });

  const { source, baseUrl, model, apiKey } = await chooseEndpoint({ modelFile, showProgress: true });
  const options = {
    folder: folder ?? copyExample(),
    settings: { "myagent.baseUrl": baseUrl, "myagent.model": model },
    env: { MYAGENT_API_KEY: apiKey },
  };
  console.log(`Model: ${model} at ${baseUrl} (${source})\nFolder: ${options.folder}`);

  const editors = await import("./lib/editor.mjs");
  if (task) return runUnattended(editors, options, task);
  if (!folder) console.log('It is a scratch copy, removed at the end. Try the task "make the failing test pass".');
  return hasDisplay ? showWindow(editors, options) : printAddress(editors, options);
});
