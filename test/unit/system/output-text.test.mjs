import { Readable } from "node:stream";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { readText } from "../../../src/system/shell/output-text";

async function textOf(bytes, size) {
  const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
    bytes.subarray(n * size, (n + 1) * size),
  );
  let text = "";
  await readText(Readable.from(chunks, { objectMode: false }), (part) => {
    text += part;
  });
  return text;
}

test.each([
  ["utf8", "エラー: 設定ファイルが見つかりません。😀\nошибка"],
  ["shiftjis", "エラー: 設定ファイルが見つかりません。\nパスが正しいか確認してください。\n"],
  ["gbk", "错误：找不到配置文件，请检查路径是否正确。\n编译失败，共有一个错误和两个警告。\n"],
  ["windows1251", "Ошибка: не удалось найти файл настроек.\nПроверьте, правильно ли указан путь."],
])("output in %s is read, however it is cut into chunks", async (encoding, text) => {
  const bytes = Buffer.concat([Buffer.from("make ✔\n"), iconv.encode(text, encoding)]);
  for (const size of [1, 7, 1000]) expect(await textOf(bytes, size)).toBe(`make ✔\n${text}`);
});
