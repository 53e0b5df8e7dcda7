// Our end of the bridge into the extension host. We listen and each new host dials in, so a reload needs no polling.
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import readline from "node:readline";
import { isWindows } from "../programs.mjs";
import { waitFor } from "../wait.mjs";

/** Adds the bridge extension to the profile. Call it before installing others: that fixes the list of extensions. */
export async function listenForBridge(profile) {
  const address = isWindows ? `\\\\.\\pipe\\${path.basename(profile.folder)}` : path.join(profile.folder, "bridge");
  const extension = path.join(profile.extensions, "myagent.bridge-1.0.0");
  fs.cpSync(new URL("bridge-extension", import.meta.url), extension, { recursive: true });
  fs.writeFileSync(path.join(extension, "address.json"), JSON.stringify(address));

  const hosts = [];
  const server = net.createServer((socket) => hosts.push(talkTo(socket))).listen(address);
  await once(server, "listening");

  return {
    /**
     * Runs `fn(vscode, ...args)` in the newest host. `fn` travels as text: it has `require` but none of the caller's
     * variables. Arguments and the result travel as JSON, and a function among the arguments is called back here.
     */
    inHost: (fn, ...args) => hosts.at(-1).request(fn, args),
    hostCount: () => hosts.length,
    hostAfter: (count) => waitFor("the extension host", () => hosts.length > count, { timeout: 90_000 }),
    close() {
      server.close();
      for (const host of hosts) host.socket.destroy();
    },
  };
}

function talkTo(socket) {
  const waiting = new Map();
  const callbacks = [];
  let lastId = 0;

  const lines = readline.createInterface({ input: socket });
  lines.on("line", (line) => {
    const { id, result, failure, callback, args } = JSON.parse(line);
    if (callback !== undefined) return callbacks[callback](...args);
    const { resolve, reject } = waiting.get(id);
    waiting.delete(id);
    return failure ? reject(new Error(`In the extension host: ${failure}`)) : resolve(result);
  });
  // "close" follows every error.
  for (const source of [lines, socket]) source.on("error", () => {});
  socket.on("close", () => {
    for (const { reject } of waiting.values()) reject(new Error("The extension host ended"));
  });

  const pack = (value) => (typeof value === "function" ? { callback: callbacks.push(value) - 1 } : { value });
  const request = (fn, args) =>
    new Promise((resolve, reject) => {
      if (socket.destroyed) throw new Error("The extension host ended");
      waiting.set(++lastId, { resolve, reject });
      socket.write(`${JSON.stringify({ id: lastId, code: fn.toString(), args: args.map(pack) })}\n`);
    });
  return { socket, request };
}
