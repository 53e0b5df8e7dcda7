/** The usual requests to an extension host, built on `inHost(fn, ...args)`, which runs `fn(vscode, ...args)` there. */
export function remoteControl(inHost) {
  return {
    inHost,
    command: (id, ...args) => inHost(executeCommand, id, args),
    /** Changes user settings, by their full names. Null or undefined restores a default. */
    configure: (settings) => inHost(updateSettings, Object.entries(settings)),
  };
}

function executeCommand(vscode, id, args) {
  return vscode.commands.executeCommand(id, ...args);
}

async function updateSettings(vscode, entries) {
  for (const [name, value] of entries) {
    await vscode.workspace.getConfiguration().update(name, value ?? undefined, vscode.ConfigurationTarget.Global);
  }
}
