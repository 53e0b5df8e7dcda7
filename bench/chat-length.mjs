// Opening a long chat, and streaming into it, timed until the sidebar shows the last word.
import fs from "node:fs";
import path from "node:path";
import { findSidebar } from "../scripts/lib/editor/workbench.mjs";
import { call } from "../test/rig/scripted-model.mjs";
import { median, timed } from "./rig.mjs";

/** A turn records a request, a reply and a result. */
const EVENTS_A_TURN = 3;
const TWENTY_KB = `${"plain words that fill a line of a file ".repeat(5)}\n`.repeat(100);

/** Fills a chat by running it, and returns its id. */
async function fill(rig, events, lastWord) {
  let turns = Math.round(events / EVENTS_A_TURN);
  rig.model.fallback = ({ body }) => {
    rig.model.requests.length = 0;
    if (!body.tools) return "A summary.";
    return --turns > 0 ? call("read_file", { path: rig.write(`long-${turns % 50}.txt`, TWENTY_KB) }) : lastWord;
  };
  await rig.editor.command("myagent.newChat");
  await rig.task();
  rig.model.fallback = "Done.";
  const pointer = fs
    .readdirSync(rig.editor.userData, { recursive: true })
    .find((file) => file.endsWith(path.join("chats", "current")));
  return fs.readFileSync(path.join(rig.editor.userData, pointer), "utf8");
}

export async function chatLength(rig) {
  const sidebar = await findSidebar(rig.editor);
  const shows = (word, wanted = true) =>
    sidebar.waitForFunction(([text, is]) => document.body.textContent.includes(text) === is, [word, wanted]);
  const chats = [];
  for (const events of [200, 2000])
    chats.push({ id: await fill(rig, events, `end-${events}.`), lastWord: `end-${events}.`, open: [], stream: [] });

  for (let round = 0; round < 5; round++) {
    for (const chat of chats) {
      await rig.editor.command("myagent.newChat");
      await shows("end-", false);
      await rig.editor.page.waitForTimeout(300);
      chat.open.push(
        await timed(() => Promise.all([rig.editor.command("myagent.resumeChat", chat.id), shows(chat.lastWord)])),
      );
      chat.lastWord = `end-${chat.id}-${round}.`;
      rig.model.queue(
        `${Array.from({ length: 60 }, (_, index) => `Paragraph ${index}, with **some** \`code\`.`).join("\n\n")} ${chat.lastWord}`,
      );
      chat.stream.push(await timed(() => Promise.all([rig.task(), shows(chat.lastWord)])));
    }
  }
  return Object.entries({ open: "Opening", stream: "Streaming into" }).map(([kind, verb]) => {
    const [short, long] = chats.map((chat) => median(chat[kind]));
    return {
      name: `${verb} a chat of 2,000 events, against 200`,
      value: long / short,
      unit: "x",
      target: 2,
      detail: `${Math.round(long)} ms, against ${Math.round(short)}`,
    };
  });
}
