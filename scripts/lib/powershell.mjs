import { fromCondaForge } from "./conda.mjs";
import { findProgram } from "./programs.mjs";

/** The PowerShell 7 that the shell and rule tests run against. Throws, with what to install, where it cannot be had. */
export function findPowerShell() {
  return findProgram("pwsh") ?? fromCondaForge({ spec: "powershell=7", folder: "powershell-7", program: "pwsh" });
}
