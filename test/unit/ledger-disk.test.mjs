import { expect, test } from "vitest";
import { Ledger } from "../../src/system/store/ledger";
import { scratch } from "./scratch.mjs";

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
