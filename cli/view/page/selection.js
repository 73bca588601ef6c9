// The selection. The page's address, the server and the filter command all take it as the same
// options, so they cannot disagree.
import { exactTime, parseTime } from "./text.js";

/** @typedef {{start: number, end: number}} Interval Nanoseconds since the trace's start. */
/** @typedef {{only: boolean, patterns: Set<string>}} Choice Only these, or all but these. */

/**
 * A glob for exactly this text. What a command line cannot hold, it matches with "?".
 * @param {string} text
 */
export function globOf(text) {
  return text.replace(/[\\*?[,]/g, "\\$&").replace(/[\0\ufffd]/g, "?");
}

/** @param {boolean} all */
export function allOrNone(all) {
  return { only: !all, patterns: /** @type {Set<string>} */ (new Set()) };
}

/**
 * @param {Choice} choice
 * @param {...string} patterns Those that stand for the thing.
 */
export function isChosen(choice, ...patterns) {
  return choice.only === patterns.some((pattern) => choice.patterns.has(pattern));
}

/**
 * @param {URLSearchParams} options
 * @param {string} key
 */
function readChoice(options, key) {
  const only = options.has(key);
  const patterns = new Set(options.getAll(only ? key : `exclude-${key}`));
  return patterns.has("*") ? allOrNone(only) : { only, patterns };
}

/**
 * @param {URLSearchParams} options
 * @param {string} key
 * @param {Choice} choice
 */
function writeChoice(options, key, { only, patterns }) {
  if (only && patterns.size === 0) options.append(`exclude-${key}`, "*");
  for (const pattern of patterns) options.append(only ? key : `exclude-${key}`, pattern);
}

/** Announces "change". */
export class Selection extends EventTarget {
  /** @type {Interval} */
  window;
  minDuration = 0n;
  threads = allOrNone(true);
  categories = allOrNone(true);

  /**
   * @param {bigint} origin The trace's start, which a number could not hold.
   * @param {bigint} last Its last time.
   */
  constructor(origin, last) {
    super();
    this.origin = origin;
    this.last = last;
    this.length = Number(last - origin);
    // A window leaves out its end, so one that holds the last instant ends after it.
    this.whole = this.window = { start: 0, end: this.length + 1 };
    this.#readAddress();
    addEventListener("popstate", () => {
      this.#readAddress();
      this.dispatchEvent(new Event("change"));
    });
  }

  get hasWindow() {
    return this.window.start > 0 || this.window.end < this.whole.end;
  }

  /** Whether it depends on more than times and threads. */
  get looksAtEvents() {
    return this.minDuration > 0 || this.categories.only || this.categories.patterns.size > 0;
  }

  get isEmpty() {
    return [this.threads, this.categories].some(({ only, patterns }) => only && !patterns.size);
  }

  /**
   * Where a time of the trace is, given as text.
   * @param {string | null} text
   */
  offsetOf(text) {
    const time = parseTime(text ?? "");
    return time === null ? null : Number(time - this.origin);
  }

  /** The window's start and end as times of the trace. */
  get times() {
    const { start, end } = this.window;
    const isOpen = end >= this.whole.end;
    return [this.origin + BigInt(start), isOpen ? this.last + 1n : this.origin + BigInt(end)];
  }

  /** The options for the window alone, even if it is the whole trace. */
  windowOptions() {
    const [start, end] = this.times;
    return new URLSearchParams({ start: exactTime(start), end: exactTime(end) });
  }

  options() {
    const options = this.hasWindow ? this.windowOptions() : new URLSearchParams();
    writeChoice(options, "thread", this.threads);
    writeChoice(options, "category", this.categories);
    if (this.minDuration) options.set("min-duration", exactTime(this.minDuration));
    return options;
  }

  /**
   * @param {Partial<Pick<Selection, "window" | "minDuration" | "threads" | "categories">>} changes
   * @param {{isSmallStep?: boolean}} [how] The browser's Back does not stop at a small step.
   */
  change(changes, { isSmallStep = false } = {}) {
    const before = String(this.options());
    Object.assign(this, changes);
    this.#fitWindow();
    const after = String(this.options());
    if (after === before) return;
    const replaces = isSmallStep && history.state?.isSmallStep;
    const address = after ? `#${after}` : location.pathname;
    this.dispatchEvent(new Event("change"));
    history[replaces ? "replaceState" : "pushState"]({ isSmallStep }, "", address);
  }

  #fitWindow() {
    const start = Math.max(Math.round(this.window.start), 0);
    const end = Math.min(Math.round(this.window.end), this.whole.end);
    this.window =
      start < end ? { start, end: end < this.length ? end : this.whole.end } : this.whole;
  }

  #readAddress() {
    const options = new URLSearchParams(location.hash.slice(1));
    this.window = {
      start: this.offsetOf(options.get("start")) ?? 0,
      end: this.offsetOf(options.get("end")) ?? Infinity,
    };
    this.#fitWindow();
    const least = parseTime(options.get("min-duration") ?? "") ?? 0n;
    this.minDuration = least > 0 ? least : 0n;
    this.threads = readChoice(options, "thread");
    this.categories = readChoice(options, "category");
  }
}
