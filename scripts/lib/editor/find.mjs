import { findCodeServer } from "./code-server.mjs";
import { findDesktop } from "./desktop.mjs";

const FINDERS = { desktop: findDesktop, "code-server": findCodeServer };

const ADVICE = `Provide one of these:
  - internet access, so that desktop VS Code can be downloaded (on Linux, also a display or Xvfb);
  - Chromium or Chrome (on PATH, or named by MYAGENT_CHROMIUM), and either code-server on PATH, or micromamba,
    mamba or conda, with which code-server is installed from conda-forge.`;

const found = new Map();

/** Desktop VS Code where it can be had, else code-server. MYAGENT_EDITOR insists on one of them. */
export function findEditor(kind = process.env.MYAGENT_EDITOR) {
  if (kind && !FINDERS[kind]) throw new Error(`MYAGENT_EDITOR must be "desktop" or "code-server", not "${kind}".`);
  if (!found.has(kind)) found.set(kind, firstOf(kind ? [kind] : Object.keys(FINDERS)));
  return found.get(kind);
}

async function firstOf(kinds) {
  const reasons = [];
  for (const kind of kinds) {
    try {
      return await FINDERS[kind]();
    } catch (error) {
      reasons.push(`  ${kind}: ${error.message}`);
    }
  }
  throw new Error(["No editor can be had.", ...reasons, ADVICE].join("\n"));
}
