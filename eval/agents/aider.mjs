import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { writeFiles } from "../workspace.mjs";
import { openPeer } from "./peer.mjs";

/** Nothing may leave this machine. A commit would cost Aider a request for its message, which the others do not make. */
const SWITCHED_OFF = [
  "analytics",
  "check-update",
  "show-release-notes",
  "show-model-warnings",
  "detect-urls",
  "auto-commits",
  "gitignore",
  "pretty",
];

/** Aider with its defaults and the task's test command. */
export function openAider({ task, folder, home, url, model, options, replies }) {
  const name = `openai/${model}`;
  const metadata = { max_input_tokens: options.contextWindow, litellm_provider: "openai", mode: "chat" };
  writeFiles(home, {
    "metadata.json": JSON.stringify({ [name]: metadata }),
    "first-commands.txt": "/test\n",
    ".gitconfig": "[user]\nname = eval\nemail = eval@example.invalid\n",
  });
  const env = {
    ...(task.env ?? { PATH: process.env.PATH, HOME: home }),
    // Aider sets a name and an address where it finds none.
    GIT_CONFIG_GLOBAL: path.join(home, ".gitconfig"),
    OPENAI_API_BASE: url,
    OPENAI_API_KEY: "unused",
    LITELLM_LOCAL_MODEL_COST_MAP: "True",
  };
  // It maps a project only if that is a git repository.
  for (const args of [["init"], ["add", "."], ["commit", "--allow-empty", "--message", "Start"]])
    execFileSync("git", args, { cwd: folder, env, stdio: "ignore" });

  const args = ["--model", name, "--yes-always", ...SWITCHED_OFF.map((each) => `--no-${each}`)];
  args.push("--model-metadata-file", path.join(home, "metadata.json"));
  // It would otherwise pay for summaries of the chat, which one task never uses.
  args.push("--max-chat-history-tokens", "1000000");
  // By itself it runs the tests only after an edit. `/test` shows it a failure from the start, as MyAgent's model is.
  if (task.verify) args.push("--test-cmd", task.verify, "--auto-test", "--load", path.join(home, "first-commands.txt"));
  const peer = openPeer(options.aider, [...args, "--message", task.prompt], { cwd: folder, env });
  return {
    stop: peer.stop,
    // What it prints also names the files that it opens, which could pass for an answer. An answer that names
    // a file makes it ask again, so all the replies count.
    run: () => peer.run().then((ending) => (ending.status === "done" ? { ...ending, answer: replies() } : ending)),
    close() {
      peer.close();
      // Its own records are no change to the project.
      for (const entry of fs.readdirSync(folder).filter((each) => /^\.(git$|aider\.)/.test(each)))
        fs.rmSync(path.join(folder, entry), { recursive: true, maxRetries: 5 });
    },
  };
}
