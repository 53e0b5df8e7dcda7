import { randomUUID } from "node:crypto";
import * as vscode from "vscode";

/** Loads the webview's bundle under a policy that lets in nothing else: no remote image, frame, script or request. */
export function loadPage(webview: vscode.Webview, extensionUri: vscode.Uri): void {
  const dist = vscode.Uri.joinPath(extensionUri, "dist");
  const [script, style] = ["webview.js", "webview.css"].map((name) =>
    webview.asWebviewUri(vscode.Uri.joinPath(dist, name)),
  );
  const nonce = randomUUID();
  const policy = `default-src 'none'; style-src ${webview.cspSource}; font-src ${webview.cspSource}; img-src data:; script-src 'nonce-${nonce}'`;
  const translations = JSON.stringify(vscode.l10n.bundle ?? {}).replaceAll("<", "\\u003c");
  webview.options = { enableScripts: true, localResourceRoots: [dist] };
  webview.html = `<!doctype html>
<html lang="${vscode.l10n.bundle ? vscode.env.language : "en"}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>MyAgent</title>
<link rel="stylesheet" href="${style}">
</head>
<body>
<script type="application/json" id="translations">${translations}</script>
<script nonce="${nonce}" src="${script}"></script>
</body>
</html>`;
}
