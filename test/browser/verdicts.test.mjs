import { expect } from "vitest";
import { test } from "../rig/browser.mjs";
import { call } from "../rig/scripted-model.mjs";

const testOf = (name, check) =>
  `const { price } = require("../price.js");\nrequire("node:test")("${name}", () => require("node:assert").equal(${check}));\n`;
const edit = (path, old_string, new_string) => call("edit_file", { path, old_string, new_string });

test("each of the four cards says why, and a passing task is proved by the test that its button adds", async ({
  chat,
  model,
  files,
  page,
}) => {
  files.write({
    "package.json": '{ "scripts": { "test": "node --test" } }\n',
    "price.js": "exports.price = (count) => count * 5;\n",
    "test/two.test.js": testOf("two cost 10", "price(2), 10"),
  });
  const shows = async (text, name) => {
    await expect.poll(() => chat.log.locator(".grounds").allInnerTexts(), { timeout: 60_000 }).toContain(text);
    if (process.env.MYAGENT_SCREENSHOTS)
      await page.screenshot({ path: `${process.env.MYAGENT_SCREENSHOTS}/${name}.png` });
  };
  model.queue(edit("price.js", "* 5", "* (count < 10 ? 5 : 4)"), "Ten or more now cost 4 each.");
  await chat.send("Give a discount from ten up.");
  await shows("The tests pass, as they do without this change.", "passing");

  model.queue(call("write_file", { path: "test/ten.test.js", content: testOf("ten cost 40", "price(10), 40") }));
  await chat.button("Add a test that proves it").click();
  await shows("Tests that fail without this change: ten cost 40", "verified");

  model.queue(edit("price.js", "? 5", "? 6"));
  await chat.send("Raise the price to 6.");
  await shows("Failing: two cost 10", "failed");

  model.queue(edit("test/two.test.js", "), 10", "), 12"));
  await chat.send("Make the failing test pass.");
  await shows("The check passes only because tests or their set-up changed: test/two.test.js", "unverified");
});
