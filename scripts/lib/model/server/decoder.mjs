// Turns a reply's tokens into text, one at a time.

/** A byte-level vocabulary spells a printable byte as itself, and the others, in order, as characters from 256 up. */
const isPrintable = (byte) => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
const UNPRINTABLE = [...Array(256).keys()].filter((byte) => !isPrintable(byte));

/** Returns a function from the next token to its text. A character that spans tokens comes with the last of them. */
export function createDecoder(model) {
  const { model: kind, tokens: vocabulary } = model.fileInfo.metadata.tokenizer.ggml;
  return kind === "gpt2" ? byteLevelDecoder(model, vocabulary) : libraryDecoder(model);
}

/** For these vocabularies the library's `detokenize` tidies spaces as if for prose, and turns `a != b` into `a!= b`. */
function byteLevelDecoder(model, vocabulary) {
  const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });
  return (token) => {
    // Added tokens, such as <tool_call>, are spelled as they are.
    if (!model.getTokenAttributes(token).normal) return vocabulary[token];
    const codes = Array.from(vocabulary[token], (character) => character.codePointAt(0));
    const bytes = Uint8Array.from(codes, (code) => (code < 256 ? code : UNPRINTABLE[code - 256]));
    return utf8.decode(bytes, { stream: true });
  };
}

function libraryDecoder(model) {
  const done = [];
  const pending = [];
  return (token) => {
    pending.push(token);
    const text = model.detokenize(pending, true, done);
    // A character has at most four bytes, and each may be a token.
    if (text.endsWith("\uFFFD") && pending.length < 4) return "";
    done.push(...pending.splice(0));
    return text;
  };
}
