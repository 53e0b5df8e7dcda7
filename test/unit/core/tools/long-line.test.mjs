import { expect, test } from "vitest";
import { diskWorld } from "../../disk-world.mjs";
import { call } from "../../world.mjs";

test("a line of 15 MB is read in pages, to its end", async () => {
  const w = diskWorld({ files: { "one.json": `[${'{"id":1},'.repeat(1_600_000)}"LAST"]` } });
  const page = (offset) => () => call("read_output", { id: /id="(\w+)"/.exec(w.results()[0])[1], offset });
  w.script.push(call("read_file", { path: "one.json" }), page(1), page(-1));
  expect((await w.run()).status).toBe("done");
  expect(w.results().map((text) => [text.includes('"id"'), text.includes("LAST")])).toEqual([
    [true, false],
    [true, false],
    [true, true],
  ]);
}, 60_000);
