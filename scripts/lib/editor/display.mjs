import { findProgram, startServer } from "../programs.mjs";

export const hasDisplay = process.platform !== "linux" || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);

export const canShowWindows = () => hasDisplay || Boolean(findProgram("Xvfb"));

let virtualDisplay;

/** The variables with which a desktop program finds a display: none if there is one, else those of our own Xvfb. */
export async function displayVariables() {
  if (hasDisplay) return {};
  const args = ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1920x1200x24"];
  virtualDisplay ??= startServer("Xvfb", args).ready((output) => output.match(/^(\d+)\n/m)?.[1], 20_000);
  return { DISPLAY: `:${await virtualDisplay}` };
}
