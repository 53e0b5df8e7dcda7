import { expect, test } from "vitest";
import { Ledger } from "../../../src/system/store/ledger";
import { scratch } from "../scratch.mjs";

test("a disk that refuses the ledger stops a request only where a limit depends on it", () => {
  const ledger = new Ledger(scratch({}).path("ledger"));
  ledger.append = () => {
    throw new Error("ENOSPC: no space left on device");
  };
  const unlimited = ledger.budget("https://a.example/v1", 0);
  expect(unlimited.take()).toBeDefined();
  expect(() => unlimited.record({ prompt: 1, completion: 1 })).not.toThrow();
  expect(() => ledger.budget("https://a.example/v1", 10).take()).toThrow(/no space/);
});

test("a count that an earlier release kept in the editor's storage is taken over once", () => {
  const files = scratch();
  const url = "https://a.example/v1";
  for (const folder of ["old", "old", "shared"]) new Ledger(files.path(folder)).budget(url, 0).take();
  const [first, second] = [new Ledger(files.path("shared")), new Ledger(files.path("shared"))];
  for (const ledger of [first, second]) ledger.adopt(files.path("old"));
  expect([first.totals(url).requests, second.totals(url).requests]).toEqual([3, 3]);
});
