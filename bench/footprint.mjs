import fs from "node:fs";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { packagedExtension } from "../scripts/lib/paths.mjs";
import { median } from "./rig.mjs";

export function size() {
  return [{ name: "The .vsix", value: fs.statSync(packagedExtension).size / 1e6, unit: " MB", target: 5 }];
}

async function activate(vscode) {
  const extension = vscode.extensions.getExtension("myagent.myagent");
  if (extension.isActive) throw new Error("MyAgent was active before it was used.");
  const start = performance.now();
  await extension.activate();
  return performance.now() - start;
}

export async function activation({ editor }) {
  const times = [];
  await editor.command("workbench.view.explorer");
  for (let round = 0; round < 3; round++) {
    await editor.reload();
    // The window's own start-up would otherwise be counted.
    await editor.page.waitForTimeout(3000);
    times.push(await editor.inHost(activate));
  }
  return [{ name: "Activation", value: median(times), unit: " ms", target: 100, detail: "median of 3 new hosts" }];
}

export async function firstRequest(rig) {
  for (let index = 0; index < 60; index++) rig.write(`src/module-${index}.js`, "export {};\n");
  rig.write("package.json", JSON.stringify({ scripts: { build: "", lint: "", test: "" } }));
  const tokensWith = async (actions) => {
    await rig.editor.configure({ "myagent.actions": actions });
    await rig.editor.command("myagent.newChat");
    await rig.task("Make the failing test in this repository pass.");
    const { messages, tools } = rig.model.requests.at(-1).body;
    return countTokens(JSON.stringify({ messages, tools }));
  };
  const [code, tools] = [await tokensWith("code"), await tokensWith("tools")];
  return [{ name: "First request", value: tools, unit: " tokens", target: 1200, detail: `${code} with code actions` }];
}
