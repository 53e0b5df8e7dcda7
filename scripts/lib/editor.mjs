// A real VS Code on a scratch profile, for the tests, `npm start` and measurements.
import fs from "node:fs";
import { listenForBridge } from "./editor/bridge.mjs";
import { findEditor } from "./editor/find.mjs";
import { remoteControl } from "./editor/host.mjs";
import { createProfile } from "./editor/profile.mjs";
import { packagedExtension } from "./paths.mjs";

/**
 * Opens an editor with the packaged extension installed.
 *
 * @param {object} options
 * @param {string} [options.folder] A folder or a .code-workspace file. Without one the window is empty.
 * @param {object} [options.settings] User settings, by their full names.
 * @param {object} [options.env] Added to the editor's environment; an undefined value removes a variable.
 * @param {string | string[]} [options.vsix] What to install.
 * @param {{ width: number, height: number }} [options.viewport]
 * @param {string[]} [options.args] More arguments for the editor's program.
 * @param {boolean} [options.visible] For a person to use: shown on the display, and as large as its window.
 * @param {boolean} [options.trust] False leaves Workspace Trust on, so that the folder starts untrusted.
 */
export async function openEditor({ folder, settings, env, vsix = packagedExtension, ...options } = {}) {
  const { viewport = { width: 1400, height: 900 }, args = [], visible = false, trust = true } = options;
  const editor = await findEditor();
  const profile = createProfile({ settings, env });
  const bridge = await listenForBridge(profile);
  let window;

  async function close() {
    await window?.close();
    bridge.close();
    profile.remove();
  }

  try {
    install(editor, profile, vsix);
    const allArgs = trust ? [...args, "--disable-workspace-trust"] : args;
    window = await editor.open(profile, { folder, viewport, visible, args: allArgs });
    window.page.setDefaultTimeout(15_000);
    await bridge.hostAfter(0);
  } catch (error) {
    await close();
    throw error;
  }

  /** Reloads the window, which starts a new extension host. */
  async function reload() {
    const hosts = bridge.hostCount();
    await window.reload(bridge.inHost);
    await bridge.hostAfter(hosts);
  }

  const { page } = window;
  return { name: editor.name, page, userData: profile.userData, ...remoteControl(bridge.inHost), reload, close };
}

/** Like openEditor, but with no window: returns the { url, password } at which a person's browser finds one. */
export async function serveEditor({ folder, settings, env }) {
  const editor = await findEditor("code-server");
  const profile = createProfile({ settings, env });
  install(editor, profile, packagedExtension);
  return editor.serve(profile, { folder, args: ["--disable-workspace-trust"] });
}

function install(editor, profile, vsix) {
  for (const file of [vsix].flat()) {
    if (!fs.existsSync(file)) throw new Error(`${file} is missing. "npm run package" builds it.`);
    editor.install(profile, file);
  }
}
