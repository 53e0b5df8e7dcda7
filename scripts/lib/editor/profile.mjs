import fs from "node:fs";
import path from "node:path";
import { scratchFolder } from "../scratch.mjs";

const SETTINGS = {
  // Nothing that covers the window, takes the focus or goes online.
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "git.openRepositoryInParentFolders": "never",
  "extensions.ignoreRecommendations": true,
  "extensions.autoCheckUpdates": false,
  "update.mode": "none",
  "telemetry.telemetryLevel": "off",
  "typescript.disableAutomaticTypeAcquisition": true,
  // Where desktop and browser differ by default. Playwright cannot reach a native dialog.
  "files.autoSave": "off",
  "window.dialogStyle": "custom",
};

// Inside an editor's terminal these would hand our command line to that editor.
const OUTER_EDITOR = /^(VSCODE_|CODE_SERVER_|ELECTRON_RUN_AS_NODE$|PORT$|HASHED_PASSWORD$)/;

/** Settings, extensions and an environment that touch nothing of the user's own editor. */
export function createProfile({ settings, env } = {}) {
  const { folder, remove } = scratchFolder("profile");
  const userData = path.join(folder, "data");
  const extensions = path.join(folder, "extensions");
  fs.mkdirSync(extensions);
  fs.mkdirSync(path.join(userData, "User"), { recursive: true });
  fs.writeFileSync(path.join(userData, "User/settings.json"), JSON.stringify({ ...SETTINGS, ...settings }, null, 2));

  const inherited = Object.entries(process.env).filter(([name]) => !OUTER_EDITOR.test(name));
  const variables = Object.entries({
    ...Object.fromEntries(inherited),
    MYAGENT_HOME: path.join(folder, "myagent"),
    ...env,
  });
  return {
    folder,
    userData,
    extensions,
    args: [`--user-data-dir=${userData}`, `--extensions-dir=${extensions}`],
    env: Object.fromEntries(variables.filter(([, value]) => value !== undefined)),
    remove,
  };
}
