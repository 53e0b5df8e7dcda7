// jschardet's language models are deflated in a form that browsers can read, and take over a third of the .vsix.
// Node has Brotli, which holds the same bytes in 280 kB instead of 715.
import { pathToFileURL } from "node:url";
import { brotliCompressSync, constants } from "node:zlib";

/** The next quality saves 27 kB more, and takes fifteen times as long. */
const PARAMS = { [constants.BROTLI_PARAM_QUALITY]: 9, [constants.BROTLI_PARAM_LGWIN]: 24 };

/** An esbuild plugin. */
export const smallerDetector = {
  name: "smaller-detector",
  setup(build) {
    build.onLoad({ filter: /jschardet[\\/]build[\\/]models[\\/]models\.bin\.js$/ }, async ({ path }) => {
      const { readBytes } = await import(pathToFileURL(path).href);
      const packed = brotliCompressSync(readBytes(), { params: PARAMS }).toString("base64");
      return {
        contents: `
          import { brotliDecompressSync } from "node:zlib";
          let bytes;
          export const readBytes = () => (bytes ??= new Uint8Array(brotliDecompressSync(Buffer.from("${packed}", "base64"))));`,
      };
    });
  },
};
