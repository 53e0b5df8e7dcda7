import { chromium } from "playwright-core";
import { findProgram } from "../programs.mjs";

const NAMES = [
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

export function findChromium() {
  const chosen = process.env.MYAGENT_CHROMIUM;
  const program = chosen ? findProgram(chosen) : findProgram(...NAMES);
  if (program) return program;
  throw new Error(
    chosen
      ? `MYAGENT_CHROMIUM names ${chosen}, which does not exist.`
      : "code-server is shown in Chromium or Chrome, and neither is on PATH. Install one, or set MYAGENT_CHROMIUM.",
  );
}

/** A blank page in a browser of its own. */
export async function openPage({ visible = false, viewport } = {}) {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    headless: !visible,
    args: visible ? ["--start-maximized"] : ["--disable-gpu", "--disable-quic"],
  });
  const permissions = ["clipboard-read", "clipboard-write"];
  const context = await browser.newContext({ viewport: visible ? null : viewport, locale: "en-US", permissions });
  return { page: await context.newPage(), close: () => browser.close() };
}
