import fc from "fast-check";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { applyHunks, hunksBetween } from "../../../src/core/text/hunks";
import { decode, encodeNew } from "../../../src/system/files/encoding";

const hex = (digits) => Buffer.from(digits, "hex");

/** An encoding, text to add, and short files in it. */
const RECOGNISED = [
  [
    "shiftjis",
    "追加した",
    ["// 設定", "エラー: ファイルがありません", "こんにちは", "名前,住所\n山田,東京", "①髙橋", "// 合計を計算する"],
  ],
  ["eucjp", "追加した", ["こんにちは", "# 日本語のコメントです", "// 合計を計算する"]],
  ["gbk", "新增", ["你好，世界", "# 这是中文注释"]],
  ["cp950", "新增", ["# 這是中文註解"]],
  ["euckr", "추가", ["안녕하세요", "// 설정 파일"]],
  ["windows1252", "über", ["café", "Größe", "© Müller", "# Größe der Datei prüfen"]],
  ["windows1251", "Пока, ёж", ["Привет", "Ошибка", "// Привет, мир", "# Настройки программы"]],
  ["windows1250", "čś", ["Příliš žluťoučký kůň", "Zażółć gęślą jaźń", "Łódź"]],
  ["windows1253", "ψ", ["Καλημέρα κόσμε"]],
  ["windows1254", "ğ", ["Günaydın dünya, şimdi"]],
  ["windows1256", "ش", ["مرحبا بالعالم"]],
  ["koi8r", "Пока", ["Настройки программы"]],
].flatMap(([encoding, added, texts]) => texts.map((text) => [encoding, text, added]));

test.each(RECOGNISED)("%s is recognised from %j, and takes more of its language", async (encoding, line, added) => {
  const text = `${line}\nx = 1\n`;
  const file = await decode(iconv.encode(text, encoding));
  expect(file.text).toBe(text);
  expect(file.encode(text + added)).toEqual(iconv.encode(text + added, encoding));
});

test.each([
  ["windows1255", "שלום עולם", "ת"],
  ["windows1252", "señor año", "ñ"],
  ["shiftjis", "表示", "追加"],
  ["windows1252", "5 €, 20°C", "ü"],
  ["gbk", "中文", "新增"],
  ["windows1251", "да", "нет"],
  ["windows1250", "Dobrý den, světe", "č"],
])("%s %j is too short to be sure of: ASCII is written, and the rest is never wrong", async (encoding, text, added) => {
  const bytes = iconv.encode(text, encoding);
  const file = await decode(bytes);
  expect(file.encode(`${file.text}\nx`)).toEqual(Buffer.concat([bytes, Buffer.from("\nx")]));
  const written = await Promise.resolve(file.text + added)
    .then(file.encode)
    .catch(() => undefined);
  expect([undefined, iconv.encode(text + added, encoding)]).toContainEqual(written);
  expect((await decode(bytes, encoding)).encode(text + added)).toEqual(iconv.encode(text + added, encoding));
});

test("a file that the detector misreads keeps its bytes, and the user's encoding settles it", async () => {
  const bytes = iconv.encode("// 設定\nn = 1\n", "eucjp");
  const file = await decode(bytes);
  expect(file.encode(file.text.replace("= 1", "= 2"))).toEqual(iconv.encode("// 設定\nn = 2\n", "eucjp"));
  expect((await decode(bytes, "eucjp")).text).toBe("// 設定\nn = 1\n");
});

test("CP932's duplicate codes keep their bytes, also on the edited line", async () => {
  const file = await decode(hex("82b182ea82cd8790ed40fa4a3d310a"));
  expect(file.encode(file.text.replace("=1", "=2"))).toEqual(hex("82b182ea82cd8790ed40fa4a3d320a"));
});

test("what would do damage is refused", async () => {
  const japanese = await decode(iconv.encode("こんにちは", "shiftjis"));
  expect(() => japanese.encode("😀")).toThrow(/cannot hold/);
  const marked = await decode(Buffer.concat([Buffer.from("\ufeff日本語のテキスト"), hex("ff")]));
  expect(() => marked.encode("x")).toThrow(/not valid in UTF-8/);
  const stray = await decode(Buffer.concat([Buffer.from("// Привет, мир\n"), hex("ff")]));
  expect(() => stray.encode(`${stray.text}ж`)).toThrow(/could damage|cannot hold/);
  expect(await decode(hex("00ff1000000001"))).toBeUndefined();
});

test("a new file follows files.encoding", async () => {
  expect(await encodeNew("あ", "shiftjis")).toEqual(hex("82a0"));
  expect(await encodeNew("a", "utf8bom")).toEqual(hex("efbbbf61"));
  expect(await encodeNew("a", "utf16be")).toEqual(hex("feff0061"));
});

/** An encoding, its byte order mark, and characters that it holds. */
const ALPHABETS = [
  ["utf8", "", "é日😀"],
  ["utf8", "efbbbf", "é日😀"],
  ["utf16le", "fffe", "é日😀"],
  ["utf16be", "feff", "é日😀"],
  ["shiftjis", "", "あ表ソ"],
  ["eucjp", "", "あ表ソ"],
  ["gbk", "", "这是文"],
  ["windows1251", "", "яЖю"],
  ["windows1252", "", "éßü"],
];

test("for any text, encoding, line ends and subset of hunks, no other byte changes", async () => {
  const scenes = fc.constantFrom(...ALPHABETS).chain(([encoding, mark, alphabet]) => {
    const words = fc.string({ unit: fc.constantFrom(..."ab $\t", ...alphabet), maxLength: 6 });
    const row = fc.record({
      old: words,
      end: fc.constantFrom("\n", "\r\n", "\r"),
      added: fc.option(fc.array(words, { maxLength: 2 }), { freq: 2 }),
      accepted: fc.boolean(),
    });
    return fc.record({ encoding: fc.constant(encoding), mark: fc.constant(mark), rows: fc.array(row), last: words });
  });
  const property = fc.asyncProperty(scenes, async ({ encoding, mark, rows, last }) => {
    // Numbers and a fixed line after each row make every changed row one hunk.
    const textWith = (isChanged) =>
      rows
        .flatMap((row, index) => {
          const own = isChanged(row) ? row.added.map((line) => `new ${line}`) : [`old ${index} ${row.old}`];
          return [...own, `kept ${index}`].map((line) => line + row.end);
        })
        .join("") + last;
    const bytesOf = (text) => Buffer.concat([hex(mark), iconv.encode(text, encoding)]);
    const [before, proposed] = [textWith(() => false), textWith((row) => row.added)];
    const file = await decode(bytesOf(before), encoding);
    const changed = rows.filter((row) => row.added);
    const accepted = hunksBetween(file.text, proposed).filter((_, index) => changed[index].accepted);
    expect(file.encode(applyHunks(file.text, accepted))).toEqual(bytesOf(textWith((row) => row.added && row.accepted)));
  });
  await fc.assert(property, { seed: 4, numRuns: 300 });
});

test("whatever the bytes and the guess, an ASCII edit changes no others, or is refused", async () => {
  const property = fc.asyncProperty(fc.uint8Array({ min: 1, maxLength: 24 }), async (noise) => {
    const around = (line) => Buffer.concat([Buffer.from("# "), noise, Buffer.from(`  \n${line}\n`)]);
    const file = await decode(around("n=1"));
    const written = await Promise.resolve(file.text.replace(/n=1\n$/, "n=2\n"))
      .then(file.encode)
      .catch(() => undefined);
    expect([undefined, around("n=2")]).toContainEqual(written);
  });
  await fc.assert(property, { seed: 4, numRuns: 200 });
});
