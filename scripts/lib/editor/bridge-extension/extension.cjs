// The extension host's end of ../bridge.mjs: one JSON message a line, each way.
const net = require("node:net");
const readline = require("node:readline");
const vscode = require("vscode");

exports.activate = () => {
  const socket = net.connect(require("./address.json"));
  const send = (message) => socket.write(`${JSON.stringify(message)}\n`);
  const unpack = ({ value, callback }) => (callback === undefined ? value : (...args) => send({ callback, args }));

  readline.createInterface({ input: socket }).on("line", async (line) => {
    const { id, code, args } = JSON.parse(line);
    try {
      const fn = new Function("require", `return ${code}`)(require);
      send({ id, result: await fn(vscode, ...args.map(unpack)) });
    } catch (error) {
      send({ id, failure: error?.stack ?? String(error) });
    }
  });
};
