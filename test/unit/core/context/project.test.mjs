import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { layoutOf } from "../../../../src/core/context/layout";
import { DiskWorkspace } from "../../../../src/system/files/workspace";
import { call } from "../../../rig/scripted-model.mjs";
import { openHost } from "../../agent-rig.mjs";
import { diskWorld } from "../../disk-world.mjs";
import { git, scratch } from "../../scratch.mjs";
import { calls, call as reply } from "../../world.mjs";

const many = (count, name) => Object.fromEntries(Array.from({ length: count }, (_, n) => [name(n), "x\n"]));

describe("the virtualenv", () => {
  function withEnvironments(folders, program = "tool") {
    const files = scratch({ "api/app.py": "", "web/app.py": "" });
    for (const folder of folders) {
      files.write({ [`${folder}/pyvenv.cfg`]: "", [`${folder}/bin/${program}`]: `#!/bin/sh\necho in ${folder}\n` });
      fs.chmodSync(files.path(`${folder}/bin/${program}`), 0o755);
    }
    return files;
  }

  test("is the nearest to the command's folder", async () => {
    const { use } = await openHost({ files: withEnvironments([".venv", "api/venv"]) });
    expect(await use("run_command", { command: "tool", cwd: "web" })).toMatch(/^in \.venv/);
    expect(await use("run_command", { command: "tool", cwd: "api" })).toMatch(/^in api\/venv/);
    expect(await use("run_command", { command: "cd api && echo $VIRTUAL_ENV" })).toMatch(/\/api\/venv\n/);
    expect(await use("run_command", { command: "(cd api && tool)" })).toMatch(/^in api\/venv/);
  });

  test("is the chosen one, unless that is the system's Python", async () => {
    const interpreters = () => ["/usr/bin/python3", "other/bin/python"];
    const { use, sent } = await openHost({ files: withEnvironments([".venv", "other"]), interpreters });
    expect(await use("run_command", { command: "tool" })).toMatch(/^in other/);
    expect(sent()).toContain("Python: the environment other");
  });

  test("invariant 8: cannot replace a program that runs unasked, and none that came with a clone is used", async () => {
    const { use, files } = await openHost({ files: withEnvironments([".venv"], "ls") });
    expect(await use("run_command", { command: "ls" })).toMatch(/^api\nweb/);
    git(files.root, "init", "-q");
    git(files.root, "add", ".");
    expect(await use("run_command", { command: "echo [$VIRTUAL_ENV]" })).toContain(files.root);
    git(files.root, "commit", "-qm", "first");
    expect(await use("run_command", { command: "echo [$VIRTUAL_ENV]" })).not.toContain(files.root);
  });
});

test("the first message has the project's facts, and a later one only when they have changed", async () => {
  const manifest = '\uFEFF{ "scripts": { "build": "", "lint": "" } }';
  const top = scratch({ "app/package.json": manifest, "app/yarn.lock": "", "app/src/a.js": "1", "elsewhere.js": "1" });
  git(top.root, "init", "-qb", "topic");
  git(top.root, "add", ".");
  git(top.root, "commit", "-qm", "first");
  top.write({ "app/src/a.js": "2", "app/.env": "", "app/新.txt": "", "elsewhere.js": "2" });
  const { run, ofType } = await openHost({ folder: top.path("app") });
  await run();
  await run();
  git(top.root, "switch", "-qc", "next");
  await run();
  const facts = ofType("task").map(({ attachments }) => attachments.find(({ label }) => label === "project")?.text);
  const rest = "Uncommitted: src/a.js, 新.txt\nPackage manager: yarn\nScripts: build, lint";
  expect(facts).toEqual([`Git branch: topic\n${rest}`, undefined, `Git branch: next\n${rest}`]);
});

describe("the layout", () => {
  const layout = async (files) =>
    (
      await layoutOf(140, {
        workspace: new DiskWorkspace(scratch(files).open(".")),
        isProtected: (path) => path === ".env",
      })
    ).split("\n");

  test("of a small project names every file", async () => {
    expect(await layout({ "a.md": "", ".env": "", "src/x/b.js": "", "docs/c.md": "" })).toEqual([
      "a.md",
      "docs/c.md",
      "src/x/b.js",
    ]);
  });

  test("names a folder's folders before the files in them", async () => {
    const lines = await layout(many(100, (n) => `src/part${n % 20}/file${n}.js`));
    expect(new Set(lines.flatMap((line) => line.match(/part\d+/) ?? [])).size).toBe(20);
  });

  test("of a larger one goes to the source, however deep", async () => {
    const lines = await layout({
      "pom.xml": "",
      ...many(30, (n) => `src/main/java/shop/C${n}.java`),
      ...many(60, (n) => `tests/t${n}.py`),
      ...many(60, (n) => `docs/d${n}.md`),
      ...many(60, (n) => `node_modules/m${n}/index.js`),
    });
    const count = (prefix) => lines.filter((line) => line.startsWith(prefix)).length;
    expect(lines).toEqual(expect.arrayContaining(["pom.xml", "docs/", "node_modules/", "(more: see list_files)"]));
    expect([count("src/main/java/shop/C") >= 5, count("tests/t") >= 2, lines.length <= 41]).toEqual([true, true, true]);
  });
});

describe("a nested AGENTS.md", () => {
  const rules = {
    "a/AGENTS.md": "RULE-A\n",
    "a/b/CLAUDE.md": "RULE-B\n",
    "c/AGENTS.md": "RULE-C\n",
    "node_modules/p/AGENTS.md": "RULE-P\n",
  };
  const files = { ...rules, "a/b/x.js": "x\n", "node_modules/p/y.js": "y\n" };

  test("comes once, from the outermost, when the model reads beneath it, and again after it has changed", async () => {
    const h = await openHost({ files: scratch(files) });
    await h.run(call("read_file", { paths: ["a/b/x.js", "node_modules/p/y.js"] }));
    await h.run(call("read_file", { path: "a/b/x.js" }));
    h.files.write({ "a/AGENTS.md": "RULE-NEW\n" });
    await h.run(call("read_file", { path: "a/b/x.js" }));
    expect(h.sent(0)).not.toContain("RULE");
    expect(h.sent().match(/RULE-\w+/g)).toEqual(["RULE-A", "RULE-B", "RULE-NEW"]);
  });

  test("comes with a command's folder, and is withdrawn once it is deleted", async () => {
    const h = await openHost({ files: scratch(files) });
    await h.run(call("run_command", { command: "cd b && true", cwd: "a" }));
    expect(h.sent().match(/RULE-\w+/g)).toEqual(["RULE-A", "RULE-B"]);
    fs.rmSync(h.files.path("a/AGENTS.md"));
    await h.run(call("read_file", { path: "a/b/x.js" }));
    expect(h.sent()).toContain("This file no longer applies.");
  });

  test("that the model has just written costs no request", async () => {
    const script = [
      calls(["write_file", { path: "d/AGENTS.md", content: "R\n" }], ["final_answer", { text: "Early." }]),
    ];
    expect((await diskWorld({ files, script }).run()).answer).toBe("Early.");
  });

  test("comes with the first request when the task names a file there", async () => {
    const w = diskWorld({ files });
    await w.run("What is in a/b/x.js?");
    expect([w.requests.length, w.sent().match(/RULE-\w+/g)]).toEqual([1, ["RULE-A", "RULE-B"]]);
  });

  test("holds an answer that was written without it", async () => {
    const w = diskWorld({
      files,
      script: [calls(["write_file", { path: "c/new.js", content: "" }], ["final_answer", { text: "Early." }])],
    });
    expect((await w.run()).answer).toBe("Done.");
    expect(w.sent()).toContain("RULE-C");
  });

  test("is only named once its share of the window is used up", async () => {
    const long = Object.fromEntries(
      ["a", "b"].flatMap((name) => [
        [`${name}/AGENTS.md`, "A rule.\n".repeat(2000)],
        [`${name}/x`, "x"],
      ]),
    );
    const w = diskWorld({
      files: long,
      settings: { contextWindow: 8000 },
      script: [reply("read_file", { paths: ["a/x", "b/x"] })],
    });
    await w.run();
    expect(w.ofType("rules")[0].attachments[1].text).toBe("For files under b/:\nRead this file first.");
  });
});
