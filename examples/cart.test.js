import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "./cart.js";

test("an empty cart costs nothing", () => {
  assert.equal(total([]), 0);
});

test("the total multiplies price by quantity", () => {
  assert.equal(total([{ name: "tea", price: 300, quantity: 2 }]), 600);
});
