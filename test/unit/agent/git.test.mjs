import { execSync } from "node:child_process";
import fs from "node:fs";
import { expect, test, vi } from "vitest";
import { commitProposed, proposeCommit, reviewChanges } from "../../../src/agent/git-commands";
import { call } from "../../rig/scripted-model.mjs";
import { message, openHost } from "../agent-rig.mjs";
import { scratch } from "../scratch.mjs";

const commit = (agent, proposal, message, ticked) =>
  commitProposed(agent, {
    ...proposal,
    message,
    files: proposal.files.map(({ path }) => ({ path, isTicked: ticked.includes(path) })),
  });

vi.setConfig({ testTimeout: 60_000 });

async function repository({ folder = ".", isEmpty } = {}) {
  const files = scratch({ "a.txt": "one\n", "b[1].txt": "two\n", "b1.txt": "", ".env": "S=old\n", "sub/c.txt": "c\n" });
  const git = (args) => execSync(`git ${args}`, { cwd: files.root, encoding: "utf8", stdio: "pipe" }).trimEnd();
  git("init -q && git config user.name t && git config user.email t@example.com && git config commit.gpgsign false");
  if (!isEmpty) git("add . && git commit -qm 'First words'");
  const host = await openHost({ files, folder: files.path(folder), settings: { permissions: {} } });
  const sent = () => JSON.stringify(host.model.requests[0].body);
  return {
    ...host,
    git,
    sent,
    notices: () => host.agent.chat.events.flatMap((event) => (event.type === "notice" ? event.text : [])),
  };
}

test("@diff holds staged, unstaged and new files, in their own encodings, and no secret", async () => {
  const { files, git, agent, sent } = await repository();
  const shiftJis = Buffer.from("82b182ea82cd93fa967b8cea82cc83658358836782c582b781420a".repeat(3), "hex");
  files.write({
    "a.txt": "staged-line\n",
    "新規.txt": "new-line\n",
    ".env": "S=hush\n",
    "k.pem": "hush",
    "sub/c.txt": shiftJis,
  });
  git("add a.txt");
  await agent.send(message("Is @diff right?"));
  for (const text of ["+staged-line", "新規.txt", "+new-line", "日本語のテスト", "not shown: .env, k.pem"])
    expect(sent()).toContain(text);
  expect(sent()).not.toMatch(/hush|S=old/);
});

test("@diff stays inside a workspace that is part of a repository", async () => {
  const { files, agent, sent } = await repository({ folder: "sub" });
  files.write({ "a.txt": "outside-line\n", "sub/c.txt": "inside-line\n" });
  await agent.send(message("Is @diff right?"));
  expect([sent().includes("+inside-line"), sent().includes("outside-line")]).toEqual([true, false]);
});

test("@diff names a link that leads outside, and does not follow it", async () => {
  const { files, agent, sent } = await repository();
  fs.symlinkSync(scratch({ secret: "hush" }).path("secret"), files.path("link"));
  await agent.send(message("Is @diff right?"));
  expect([sent().includes("New file link"), sent().includes("hush")]).toEqual([true, false]);
});

test("@diff without a repository says so", async () => {
  const { agent } = await openHost();
  await agent.send(message("Is @diff right?"));
  expect(agent.chat.events.find(({ type }) => type === "notice").text).toMatch(/@diff was not attached/);
});

test("/review is read-only, and costs no request when there is nothing to review", async () => {
  const { files, agent, chats, model, sent, notices } = await repository();
  await reviewChanges(agent, "");
  expect([notices(), model.requests]).toEqual([["There are no uncommitted changes."], []]);
  files.write({ "a.txt": "changed\n" });
  model.queue(call("write_file", { path: "a.txt", content: "x" }));
  await reviewChanges(agent, "Mind the names.");
  expect(sent()).toMatch(/\+changed.*Mind the names/);
  expect([files.read("a.txt"), agent.chat.events.at(-1).isPlan, agent.mode]).toEqual(["changed\n", false, "agent"]);
  chats.close(agent);
  expect(chats.open(agent.chat.id).mode).toBe("agent");
});

test("/commit commits the chosen files and no others, with the user's message", async () => {
  const { files, git, agent, model, sent } = await repository();
  files.write({ "b[1].txt": "2\n", "b1.txt": "left\n", "new.txt": "n\n", "k.pem": "hush" });
  fs.rmSync(files.path("a.txt"));
  model.queue("Here it is:\n```\nRenumber\n```");
  const before = git("status --short");
  const proposal = await proposeCommit(agent, "");
  expect([proposal.message, git("status --short"), model.requests.length]).toEqual(["Renumber", before, 1]);
  expect([proposal.files.filter(({ isTicked }) => !isTicked), sent().includes("First words")]).toEqual([
    [{ path: "k.pem", isTicked: false }],
    true,
  ]);
  await commit(agent, proposal, "#1 $(直す)\n\nBody", ["a.txt", "b[1].txt", "new.txt"]);
  expect([git("log -1 --format=%B"), git("status --short")]).toEqual(["#1 $(直す)\n\nBody", " M b1.txt\n?? k.pem"]);
});

test("/commit takes what is staged as it is, also as the first commit", async () => {
  const { files, git, agent, sent } = await repository({ isEmpty: true });
  git("add a.txt");
  files.write({ "a.txt": "one\nunstaged-line\n" });
  await commit(agent, await proposeCommit(agent, ""), "Start", ["a.txt"]);
  expect([git("ls-files"), git("show HEAD:a.txt"), sent().includes("+unstaged-line")]).toEqual(["a.txt", "one", false]);
});

test("/commit changes nothing when a hook refuses, or a file has changed since", async () => {
  const { files, git, agent } = await repository();
  files.write({ "new.txt": "n\n", ".git/hooks/pre-commit": "#!/bin/sh\necho lint says no\nexit 1\n" });
  fs.chmodSync(files.path(".git/hooks/pre-commit"), 0o755);
  const proposal = await proposeCommit(agent, "");
  await expect(commit(agent, proposal, "Add", ["new.txt"])).rejects.toThrow("lint says no");
  files.write({ "new.txt": "something else\n" });
  await expect(commit(agent, proposal, "Add", ["new.txt"])).rejects.toThrow("no longer");
  expect([git("status --short"), git("rev-list --count HEAD")]).toEqual(["?? new.txt", "1"]);
});

test("an unasked git command runs no program that a cloned folder names", async () => {
  const { files, agent, model } = await repository();
  const config = `[core]\nrepositoryformatversion = 0\nbare = false\nworktree = .\nfsmonitor = "touch ${files.path("ran")}; false"\n`;
  files.write({ "x/HEAD": "ref: refs/heads/main\n", "x/config": config, "x/objects/keep": "", "x/refs/keep": "" });
  model.queue(call("run_command", { command: "cd x && git status" }));
  await agent.send(message("Look."));
  expect([model.requests.at(-1).results[0], files.exists("ran")]).toEqual([
    expect.stringContaining("Exit code"),
    false,
  ]);
});
