import * as vscode from "vscode";

/** The part of the Python extension's API that is used here. */
interface PythonApi {
  environments?: { getActiveEnvironmentPath(folder: vscode.Uri): { path: string } | undefined };
}

/** The Python extension's choice, then the configured interpreter. That extension is slow to start, so it is not woken. */
export function pythonInterpreters(root: string): string[] {
  const uri =
    vscode.workspace.workspaceFolders?.find((folder) => folder.uri.fsPath === root)?.uri ?? vscode.Uri.file(root);
  const extension = vscode.extensions.getExtension<PythonApi | undefined>("ms-python.python");
  const chosen = extension?.isActive ? extension.exports?.environments?.getActiveEnvironmentPath(uri)?.path : undefined;
  const configured: unknown = vscode.workspace.getConfiguration("python", uri).get("defaultInterpreterPath");
  return (
    [chosen, configured]
      // A bare `python`, which is the default, is whichever the PATH has.
      .filter((named): named is string => typeof named === "string" && !/^(python3?)?$/.test(named))
      .map((named) =>
        named
          .replace(/\$\{workspace(Folder|Root)\}/g, () => root)
          .replace(/\$\{userHome\}/g, "~")
          .replace(/\$\{env:(\w+)\}/g, (_, name: string) => process.env[name] ?? ""),
      )
  );
}
