import { expect } from "vitest";
import { test } from "../rig/browser.mjs";
import { call, hold } from "../rig/scripted-model.mjs";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const lastMessage = (request) => request.messages.at(-1).content;

test("an IME keeps its Enter, a draft survives hiding, and Up recalls", async ({ chat, model, editor }) => {
  await chat.input.fill("にほんご");
  await chat.input.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await chat.input.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await chat.input.press("Shift+Enter");
  await editor.command("workbench.view.explorer");
  await editor.command("myagent.chat.focus");
  expect(await chat.input.inputValue()).toBe("にほんご\n");
  expect(model.requests).toEqual([]);

  await chat.send("First");
  await chat.ended();
  await chat.send("Second");
  await chat.ended(2);
  for (const [key, text] of [
    ["ArrowUp", "Second"],
    ["ArrowUp", "First"],
    ["ArrowDown", "Second"],
    ["ArrowDown", ""],
  ]) {
    await chat.input.press(key);
    expect(await chat.input.inputValue()).toBe(text);
  }
});

test("@ completes by key and by click, and leaves out protected files", async ({ chat, model, files }) => {
  files.write({ "lib/my notes.txt": "NOTES", "lib/other.txt": "OTHER", "lib/.env": "SECRET" });
  const options = chat.frame.getByRole("option");
  await chat.input.fill("Read @lib/");
  await expect.poll(() => options.allInnerTexts()).toEqual(["lib/", "other.txt lib", "my notes.txt lib"]);
  await chat.input.press("ArrowUp");
  await chat.input.press("Enter");
  await chat.input.pressSequentially("@oth");
  await options.getByText("other.txt").click();
  await chat.input.pressSequentially("@prob");
  await options.getByText("problems").waitFor();
  await chat.input.press("Tab");
  expect(await chat.input.inputValue()).toBe('Read @"lib/my notes.txt" @lib/other.txt @problems ');
  await chat.input.press("Enter");
  expect(lastMessage(await model.request(1))).toMatch(/No errors or warnings.*NOTES.*OTHER/s);
});

test("a pasted image goes with the message", async ({ chat, model }) => {
  await chat.input.evaluate((input, base64) => {
    const clipboardData = new DataTransfer();
    const bytes = Uint8Array.from(atob(base64), (each) => each.charCodeAt(0));
    for (const name of ["a.png", "b.png"]) clipboardData.items.add(new File([bytes], name, { type: "image/png" }));
    input.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
  }, PIXEL);
  await chat.button("Remove Image 2").click();
  await chat.send("What is this?");
  const images = lastMessage(await model.request(1)).filter(({ type }) => type === "image_url");
  expect(images.map(({ image_url }) => image_url.url)).toEqual([`data:image/png;base64,${PIXEL}`]);
  await chat.log.getByAltText("Attached image").waitFor();
});

test("a message sent during a task shows at once, and joins the next turn", async ({ chat, model }) => {
  const reply = hold("Starting");
  model.queue(reply);
  await chat.send("Work");
  await chat.shows("Starting");
  await chat.send("Use tabs");
  await chat.shows("Joins the next turn");
  reply.release();
  await chat.ended();
  expect(lastMessage(model.requests[1])).toBe("Use tabs");
  expect(await chat.log.locator(".user > p").allInnerTexts()).toEqual(["Work", "Use tabs"]);
});

test("the mode and the model switch in place, and a plan is carried out", async ({ chat, model, files, page }) => {
  const write = call("write_file", { path: "made.txt", content: "text\n" });
  model.models = [{ id: "scripted" }, { id: "second" }];
  model.queue(write, "The plan.", write);
  await chat.button("Read-only").click();
  await chat.send("Plan");
  await chat.shows("1 refused");
  expect(files.exists("made.txt")).toBe(false);
  await chat.button("scripted").click();
  await page.getByRole("option", { name: "second" }).click();
  await chat.button("second").waitFor();
  await chat.button("Carry out in agent mode").click();
  await chat.ended(2);
  expect(files.exists("made.txt")).toBe(true);
  expect(model.requests.at(-1).body.model).toBe("second");
  await chat.isIn("Agent");
});

test("/summary, /compact and /new", async ({ chat, model, files }) => {
  model.queue(call("read_file", { path: files.fresh("a long line of text\n".repeat(200)) }));
  await chat.send("Read");
  await chat.ended();
  await chat.send("/summary");
  await chat.shows("Requests: 2\nTokens");
  await chat.send("/compact");
  await chat.shows("Compacted from about");
  await chat.send("/new");
  await chat.frame.getByRole("heading", { name: "MyAgent" }).waitFor();
});

test("an edited message is sent without what followed, and the draft comes back", async ({ chat, model }) => {
  model.queue("Answer one.", "Answer two.", "Answer three.");
  await chat.send("One");
  await chat.ended();
  await chat.send("Two");
  await chat.ended(2);
  await chat.input.fill("My draft");
  const edit = async () => {
    await chat.button("Edit and send again").last().press("Enter");
    await expect.poll(() => chat.input.inputValue()).toBe("Two");
  };
  await edit();
  await chat.input.press("Escape");
  await expect.poll(() => chat.input.inputValue()).toBe("My draft");
  await edit();
  await chat.send("Three");
  await chat.shows("Answer three.");
  expect(model.requests[2].messages.slice(2).map(({ content }) => content)).toEqual(["Answer one.", "Three"]);
  expect(await chat.log.innerText()).not.toContain("Answer two.");
  expect(await chat.input.inputValue()).toBe("My draft");
});

test("the chip sends the selection until it is removed", async ({ chat, model, files, show, editor }) => {
  const path = files.fresh("CHOSEN\nother\n");
  await show(path);
  await chat.send("Which file?");
  await chat.shows(path);
  await chat.ended();
  await show(path);
  await editor.command("cursorEndSelect");
  const remove = chat.button(`Remove ${path}:1-1`);
  await remove.waitFor();
  await chat.send("With");
  await chat.ended(2);
  expect(lastMessage(model.requests[1])).toMatch(/1: CHOSEN\n<\/context>/);
  await remove.click();
  await chat.send("Without");
  expect(lastMessage(await model.request(3))).toBe("Without");

  await show(files.fresh("another\n"));
  await chat.button(/^Remove scratch/).waitFor();
  files.write({ ".env": "SECRET=1\n" });
  await show(".env");
  await chat.button(/^Remove/).waitFor({ state: "detached" });
});
