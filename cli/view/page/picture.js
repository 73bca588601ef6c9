// An overview as tracekit_overview(3) gives it, and how a row of it is drawn.
import { globOf } from "./selection.js";
import { printable } from "./text.js";

/**
 * @typedef {object} ThreadRecord
 * @property {string} pid
 * @property {string} tid
 * @property {string} name
 * @property {string} process_name
 * @property {string} process_labels
 * @property {[column: number, events: number, busy: number, busyAfter: number][]} cells
 */
/**
 * @typedef {object} Overview
 * @property {number} events
 * @property {{start: string, end: string} | null} time
 * @property {number} column_ns
 * @property {ThreadRecord[]} threads
 */
/**
 * A process, which has threads, or a thread, which has none.
 * @typedef {object} Track
 * @property {string} key
 * @property {string} name
 * @property {string} [labels] Such as "GPU 0", which may be all that tells processes apart.
 * @property {string} id Empty where the name has it.
 * @property {string} pattern For --thread. That of a process is empty if it would match other threads.
 * @property {Track[]} threads
 * @property {Track} [process]
 */
/** @typedef {import("./selection.js").Interval} Interval */
/** @typedef {{events: Float64Array, busy: Float64Array}} Columns */

/** @param {{pid: string, tid: string}} thread */
export const keyOf = ({ pid, tid }) => JSON.stringify([pid, tid]);

/** @param {Track} track */
export const titleOf = ({ name, labels }) => (labels ? `${name} · ${labels}` : name);

/**
 * @param {string} name
 * @param {string} kind
 * @param {string} id
 */
function named(name, kind, id, labels = "") {
  if (!name) return { name: /^-?\d+$/.test(id) ? `${kind} ${id}` : printable(id), id: "" };
  const hasId = `${name} ${labels}`.split(" ").includes(id);
  return {
    name: printable(name),
    labels: labels && printable(labels),
    id: hasId ? "" : printable(id),
  };
}

/**
 * The pids for which "PID:*" matches a thread of another process, by its name or its ids.
 * @param {ThreadRecord[]} records
 */
function ambiguousPids(records) {
  const found = new Set();
  for (const { pid, tid, name } of records) {
    for (const text of [name, tid, `${pid}:${tid}`]) {
      for (const { index } of text.matchAll(/:/g))
        if (text.slice(0, index) !== pid) found.add(text.slice(0, index));
    }
  }
  return found;
}

/**
 * The processes by name, which keeps those of a rank together, and then by id.
 * @param {Overview} overview
 */
export function processesOf(overview) {
  const { compare } = new Intl.Collator("en", { numeric: true });
  const records = [...overview.threads].sort(
    (a, b) => compare(a.pid, b.pid) || compare(a.tid, b.tid),
  );
  const ambiguous = ambiguousPids(records);
  /** @type {Map<string, Track>} */
  const processes = new Map();
  for (const record of records) {
    const { pid, tid, process_name, process_labels } = record;
    const process = processes.get(pid) ?? {
      key: JSON.stringify([pid]),
      ...named(process_name || process_labels, "Process", pid, process_name && process_labels),
      pattern: ambiguous.has(pid) ? "" : `${globOf(pid)}:*`,
      threads: [],
    };
    processes.set(pid, process);
    process.threads.push({
      key: keyOf(record),
      ...named(record.name.trim(), "Thread", tid),
      pattern: `${globOf(pid)}:${globOf(tid)}`,
      threads: [],
      process,
    });
  }
  return [...processes.values()].sort((a, b) => compare(titleOf(a), titleOf(b)));
}

export class Picture {
  /**
   * @param {Overview} overview
   * @param {Interval} range What it covers.
   */
  constructor(overview, range) {
    this.range = range;
    this.width = overview.column_ns || 1;
    this.count = Math.ceil((range.end - range.start) / this.width);
    this.cells = new Map(overview.threads.map((thread) => [keyOf(thread), thread.cells]));
  }

  /**
   * Whether it has the window in at least so many columns.
   * @param {Interval} window
   * @param {number} columns
   */
  resolves({ start, end }, columns) {
    const covers = start >= this.range.start && end <= this.range.end;
    return covers && (this.width === 1 || (end - start) / this.width >= columns);
  }

  /**
   * The sum of these threads. Busy time is in columns, so one busy thread gives 1.
   * @param {Track[]} threads
   * @returns {Columns}
   */
  columnsOf(threads) {
    const events = new Float64Array(this.count);
    const busy = new Float64Array(this.count);
    for (const thread of threads) {
      for (const [column, count, within, after] of this.cells.get(thread.key) ?? []) {
        events[column] += count;
        busy[column] += within / this.width;
        for (let at = column + 1, left = after / this.width; left > 0 && at < this.count; at++)
          busy[at] += Math.min(left--, 1);
      }
    }
    return { events, busy };
  }

  /**
   * The columns that a window touches.
   * @param {Interval} window
   */
  within({ start, end }) {
    const first = Math.max(Math.floor((start - this.range.start) / this.width), 0);
    const past = Math.min(Math.ceil((end - this.range.start) / this.width), this.count);
    return [first, Math.max(past, first)];
  }

  /**
   * The most that one of these processes has in a column of the window.
   * @param {{threads: Track[]}[]} processes
   * @param {Interval} window
   */
  peaks(processes, window) {
    const [first, past] = this.within(window);
    const peaks = { events: 1, busy: 1 };
    for (const { threads } of processes) {
      const { events, busy } = this.columnsOf(threads);
      for (let column = first; column < past; column++) {
        peaks.events = Math.max(peaks.events, events[column]);
        peaks.busy = Math.max(peaks.busy, busy[column]);
      }
    }
    return peaks;
  }

  /**
   * An estimate, as a column's events need not be spread evenly.
   * @param {Track[]} threads
   * @param {Interval} window
   */
  eventsIn(threads, window) {
    return this.columnsOf(threads).events.reduce((sum, events, column) => {
      const start = this.range.start + column * this.width;
      const end = Math.min(start + this.width, this.range.end);
      const overlap = Math.min(end, window.end) - Math.max(start, window.start);
      return overlap > 0 ? sum + (events * overlap) / (end - start) : sum;
    }, 0);
  }

  /**
   * Heights are square roots, so that a quiet row still shows its shape beside a busy one.
   * @param {HTMLCanvasElement} canvas
   * @param {Track[]} threads
   * @param {Interval} window
   * @param {{events: number, busy: number}} peaks
   */
  draw(canvas, threads, window, peaks) {
    const pixel = devicePixelRatio;
    const width = (canvas.width = Math.round(canvas.clientWidth * pixel));
    const height = (canvas.height = Math.round(canvas.clientHeight * pixel));
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    const style = getComputedStyle(canvas);
    const { events, busy } = this.columnsOf(threads);
    const [first, past] = this.within(window);
    const scale = width / (window.end - window.start);
    const xOf = (/** @type {number} */ column) =>
      Math.round((this.range.start + column * this.width - window.start) * scale);

    /** @type {(values: Float64Array, color: string, shareOf: (value: number) => number) => void} */
    const fill = (values, color, shareOf) => {
      context.fillStyle = style.getPropertyValue(color);
      for (let column = first; column < past; column++) {
        if (!values[column]) continue;
        const tall = Math.max(
          Math.round(shareOf(values[column]) * (height - 4 * pixel)),
          3 * pixel,
        );
        const least = values[column - 1] || values[column + 1] ? pixel : 2 * pixel;
        const left = Math.min(Math.max(xOf(column), 0), width - least);
        const isInstant = values === events && this.width === 1;
        const wide = isInstant ? least : Math.max(Math.min(xOf(column + 1), width) - left, least);
        context.fillRect(left, height - pixel - tall, wide, tall);
      }
    };
    fill(busy, "--busy", (value) => Math.sqrt(value / peaks.busy));
    fill(events, "--accent", (value) => 0.85 * Math.sqrt(value / peaks.events));
  }
}
