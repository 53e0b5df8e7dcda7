// VS Code's extensionTestsPath. Being inside the extension's folder, it gets the same `vscode` as the extension.
const vscode = require("vscode");

exports.run = async () => {
  const { runInHost } = await import("./host-runner.mjs");
  await runInHost(vscode, JSON.parse(process.env.MYAGENT_HOST_RUN));
};
