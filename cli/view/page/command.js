// The filter command that gives the selected piece, for a POSIX shell.
import { decode } from "./text.js";

/**
 * What a terminal might obey is spelled in bytes, in the $'...' of bash, zsh and POSIX 2024.
 * @param {string} encoded A word, percent-encoded.
 */
function quote(encoded) {
  const word = decode(encoded);
  if (/[\p{Cc}\p{Bidi_Control}\ufffd]/u.test(word)) {
    const octal = (/** @type {string} */ byte) =>
      `\\${parseInt(byte.slice(1), 16).toString(8).padStart(3, "0")}`;
    return `$'${encoded.replaceAll("'", "%27").replace(/%../g, octal)}'`;
  }
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** @param {URLSearchParams} options */
function wordsOf(options) {
  return [...new Set(options.keys())].flatMap((key) => [
    `--${key}`,
    encodeURIComponent(options.getAll(key).join(",")),
  ]);
}

/**
 * @param {import("./server.js").Session} session
 * @param {URLSearchParams} options
 * @param {string} output
 * @returns {string[]} Its words, quoted.
 */
export function commandFor(session, options, output) {
  const inputs = session.inputs.map((input) => input.replace(/^-./, "./$&"));
  const first = [...inputs, ...session.reading, ...session.selection];
  const last = [...wordsOf(options), "-o", encodeURIComponent(output)];
  // Two selections in one command would be alternatives, where both must hold.
  const stages =
    session.selection.length && String(options)
      ? [
          [...first, "-f", "fxt"],
          ["-", ...last],
        ]
      : [[...first, ...last]];
  return stages.flatMap((words) => ["|", "tracekit", "filter", ...words.map(quote)]).slice(1);
}
