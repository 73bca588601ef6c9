// Times, sizes and counts as text, and back.

/** @type {Record<string, bigint>} */
const NANOSECONDS = {
  h: 3600_000_000_000n,
  min: 60_000_000_000n,
  s: 1_000_000_000n,
  ms: 1_000_000n,
  us: 1000n,
  ns: 1n,
};

/** @param {number | bigint} time */
function unitOf(time) {
  return ["s", "ms", "us"].find((unit) => Math.abs(Number(time)) >= NANOSECONDS[unit]) ?? "ns";
}

/**
 * Exactly, as the command takes it: "1.5ms".
 * @param {number | bigint} nanoseconds
 * @param {string} [unit]
 * @returns {string}
 */
export function exactTime(nanoseconds, unit = unitOf(nanoseconds)) {
  const time = BigInt(nanoseconds);
  if (time < 0) return `-${exactTime(-time, unit)}`;
  const scale = NANOSECONDS[unit];
  const fraction = String(scale + (time % scale))
    .slice(1)
    .replace(/0+$/, "");
  return `${time / scale}${fraction && "."}${fraction}${unit}`;
}

/**
 * Reads "250ns", "-1.5 ms" or a bare 0, and gives null for anything else.
 * @param {string} text
 */
export function parseTime(text) {
  const match = /^([-+]?)(?=\.?\d)(\d*)(?:\.(\d*))? *(h|min|s|ms|[uµμ]s|ns)$/.exec(text.trim());
  if (!match) return text.trim() === "0" ? 0n : null;
  const [, sign, whole, fraction = "", unit] = match;
  const divisor = 10n ** BigInt(fraction.length);
  const scale = NANOSECONDS[unit.replace(/[µμ]/, "u")];
  const size = (BigInt(whole + fraction) * scale + divisor / 2n) / divisor;
  return sign === "-" ? -size : size;
}

/** @param {number} value */
function threeDigits(value) {
  return value >= 100 ? count(Math.round(value)) : String(Number(value.toPrecision(3)));
}

/** @param {number} nanoseconds */
export function duration(nanoseconds) {
  const unit = unitOf(Math.round(nanoseconds * 1.0005));
  return `${threeDigits(nanoseconds / Number(NANOSECONDS[unit]))} ${unit.replace("u", "µ")}`;
}

/** @param {number} bytes */
export function size(bytes) {
  const power = Math.max(
    [1e3, 1e6, 1e9, Infinity].findIndex((limit) => bytes < limit),
    0,
  );
  return `${threeDigits(bytes / 1000 ** power)} ${["bytes", "kB", "MB", "GB"][power]}`;
}

/** @param {number} number */
export function count(number) {
  return number.toLocaleString("en-US");
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function counted(number, noun) {
  return `${count(number)} ${noun}${number === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;
}

/** @param {number} share */
export function percent(share) {
  return `${threeDigits(100 * share)}%`;
}

/**
 * A name from the trace, without characters that would hide or reorder the text around them.
 * @param {string} name
 */
export function printable(name) {
  return name.replace(/[\p{Cc}\p{Bidi_Control}]/gu, "\ufffd") || "(no name)";
}

/**
 * The folders, if the name is a path, and the rest. A build's names differ only at their ends.
 * @param {string} name
 */
export function splitPath(name) {
  const folders = /^\S*\/(?=[^/]+$)/.exec(name)?.[0] ?? "";
  return [folders, name.slice(folders.length)];
}

/**
 * The server's percent-encoded bytes as text.
 * @param {string} encoded
 */
export function decode(encoded) {
  const bytes = encoded.match(/%..|./g) ?? [];
  const codes = bytes.map((byte) => (byte[1] ? parseInt(byte.slice(1), 16) : byte.charCodeAt(0)));
  return new TextDecoder().decode(Uint8Array.from(codes));
}
