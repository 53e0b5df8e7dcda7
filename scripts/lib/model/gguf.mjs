// Writes GGUF version 3, the file format of llama.cpp. Only what the SmolLM converter needs.
import fs from "node:fs";

const ALIGNMENT = 32;
const VALUE_TYPES = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9 };
const TENSOR_TYPES = { F32: 0, BF16: 30 };

const bytesOf = (TypedArray) => (value) => Buffer.from(TypedArray.of(value).buffer);
const uint32 = bytesOf(Uint32Array);
const uint64 = (value) => bytesOf(BigUint64Array)(BigInt(value));
const string = (text) => Buffer.concat([uint64(Buffer.byteLength(text)), Buffer.from(text)]);
const ENCODERS = { uint32, int32: bytesOf(Int32Array), float32: bytesOf(Float32Array), bool: Buffer.of, string };

const paddingAfter = (size) => (ALIGNMENT - (size % ALIGNMENT)) % ALIGNMENT;

function encodeField([key, type, value]) {
  const encode = (item) => ENCODERS[type](item);
  const body = Array.isArray(value)
    ? [uint32(VALUE_TYPES.array), uint32(VALUE_TYPES[type]), uint64(value.length), Buffer.concat(value.map(encode))]
    : [uint32(VALUE_TYPES[type]), encode(value)];
  return Buffer.concat([string(key), ...body]);
}

/**
 * `fields` are [key, type, value]. `tensors` are { name, shape, type, size, read() }, with the shape in PyTorch's
 * order; they are read one at a time, so that the model never has to fit in memory.
 */
export function writeGguf(file, fields, tensors) {
  const parts = [Buffer.from("GGUF"), uint32(3), uint64(tensors.length), uint64(fields.length)];
  parts.push(...fields.map(encodeField));
  let offset = 0;
  for (const { name, shape, type, size } of tensors) {
    parts.push(string(name), uint32(shape.length), ...shape.toReversed().map(uint64));
    parts.push(uint32(TENSOR_TYPES[type]), uint64(offset));
    offset += size + paddingAfter(size);
  }

  const append = (bytes) => {
    fs.appendFileSync(file, bytes);
    fs.appendFileSync(file, Buffer.alloc(paddingAfter(bytes.length)));
  };
  fs.writeFileSync(file, "");
  append(Buffer.concat(parts));
  for (const tensor of tensors) append(tensor.read());
}
