import os from "node:os";
import { fileURLToPath } from "node:url";

/** How to serve the model of this name, whichever server does it. `templateFile` replaces the model's own template. */
export function settingsFor(model) {
  const cores = os.availableParallelism();
  const usual = {
    contextSize: 16384,
    maxTokens: 2048,
    // llama.cpp counts physical cores, and so uses half of a small virtual machine.
    threads: cores <= 4 ? cores : undefined,
  };
  // Warmer, it talks where it should call. Colder, it repeats itself.
  if (/smollm3/i.test(model)) return { ...usual, temperature: 0.4 };
  if (!/smollm2/i.test(model)) return usual;
  const templateFile = fileURLToPath(new URL("smollm2.jinja", import.meta.url));
  return { ...usual, contextSize: 8192, temperature: 0.2, templateFile };
}
