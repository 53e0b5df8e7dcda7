import { installDependencies } from "./dependencies.mjs";
import { canShowWindows } from "./editor/display.mjs";
import { installSystemPackages } from "./system-packages.mjs";

/**
 * Installs all that a run in an editor needs, so that what cannot be had is told before the long work begins.
 *
 * @param {object} [options]
 * @param {string[]} [options.packages] Debian packages that the run needs besides the editor's.
 * @param {boolean} [options.window] False if the editor is only served, for the user's own browser.
 */
export async function prepareMachine({ packages = [], window = true } = {}) {
  const chosen = process.env.MYAGENT_EDITOR;
  const surelyInBrowser = window && (chosen ? chosen === "code-server" : !canShowWindows());
  installSystemPackages(surelyInBrowser ? ["chromium", ...packages] : packages);
  installDependencies();

  const { findEditor } = await import("./editor/find.mjs");
  const editor = await findEditor(window ? chosen : "code-server");
  // With a display, only now is it known whether desktop VS Code could be downloaded.
  if (window && editor.needsBrowser) installSystemPackages(["chromium"]);
}
