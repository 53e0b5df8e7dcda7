// What the tasks' workspaces are made of.

const manifest = { private: true, type: "module", scripts: { test: "node test.js" } };

/** A Node project with a visible test, which sees the exports of `file` as `m`. */
export function tested(file, assertions, files) {
  const test = `import assert from "node:assert/strict";\nimport * as m from "./${file}";\n\n${assertions}\n`;
  return {
    verify: "node test.js",
    files: { "package.json": `${JSON.stringify(manifest, null, 2)}\n`, "test.js": test, ...files },
  };
}

export const untested = (files) => ({ files: { "package.json": '{ "private": true, "type": "module" }\n', ...files } });

/** A reference solution that replaces text wherever it is. Latin-1 keeps the bytes of any encoding. */
export const replacing = (from, to) => (files) => {
  const replace = (content) => Buffer.from(Buffer.from(content).toString("latin1").replaceAll(from, to), "latin1");
  return Object.fromEntries(Object.entries(files).map(([name, content]) => [name, replace(content)]));
};

export const appending = (file, text) => (files) => ({ [file]: `${files[file] ?? ""}${text}` });

/** Node decodes Shift_JIS but does not encode it, so the table is read backwards. */
export function shiftJis(text) {
  const decoder = new TextDecoder("shift_jis");
  const table = new Map();
  for (let lead = 0x81; lead <= 0x9f; lead++) {
    for (let trail = 0x40; trail <= 0xfc; trail++) table.set(decoder.decode(Uint8Array.of(lead, trail)), [lead, trail]);
  }
  return Buffer.from([...text].flatMap((character) => table.get(character) ?? character.charCodeAt(0)));
}
