// Where the selection's time goes: the top spans, the longest ones, and the flame graph.
import { find, findControl, make, refill, remark, rove } from "./dom.js";
import { drawFlame, treeOf } from "./flame.js";
import { keyOf, titleOf } from "./picture.js";
import { globOf } from "./selection.js";
import { ask, Panel, SETTLING_MS, warningOf } from "./server.js";
import { count, counted, decode, duration, exactTime, printable, splitPath } from "./text.js";

/**
 * @typedef {object} Group
 * @property {{name: string}} key
 * @property {number} self_ns
 * @property {number} total_ns
 * @property {number} count
 * @property {number} p50_ns
 * @property {number} p99_ns
 */
/**
 * @typedef {object} Report
 * @property {string} sort
 * @property {number} group_count
 * @property {Group[]} groups
 * @property {import("./flame.js").Stacks} stacks
 */
/**
 * @typedef {object} Span
 * @property {string} name Percent-encoded, as the ids are.
 * @property {string} pid
 * @property {string} tid
 * @property {string} start
 * @property {number} duration_ns
 */

const MANY = 200;
const PERCENTILE_ERROR = 1 / 128;

/** @type {Record<string, {title: string, of: (group: Group) => number}>} */
const ORDERS = {
  self: { title: "Self", of: (group) => group.self_ns },
  total: { title: "Total", of: (group) => group.total_ns },
  count: { title: "Count", of: (group) => group.count },
};

/**
 * A row that is chosen by a click, or by its first cell's button.
 * @param {string} name
 * @param {number} share The length of its bar.
 * @param {HTMLElement[]} cells
 * @param {() => void} onclick
 */
function makeRow(name, share, cells, onclick) {
  const title = printable(name);
  const parts = splitPath(title).map((part) => make("span", {}, part));
  const first = make("td", { title }, make("button", { className: "plain" }, ...parts));
  first.style.setProperty("--share", String(share || 0));
  return make("tr", { onclick }, first, ...cells);
}

/** @param {string} text */
const figure = (text) => make("td", { className: "number" }, text);

/**
 * @param {HTMLElement} holder
 * @param {HTMLElement[]} heads
 * @param {HTMLElement[]} rows
 */
function showTable(holder, heads, rows) {
  const head = make("thead", {}, make("tr", {}, make("th", {}, "Name"), ...heads));
  const body = make("tbody", {}, ...rows);
  rove(body, "button")();
  const wasInHead = document.activeElement?.matches("th *");
  refill(holder, make("table", {}, head, body), wasInHead ? "[aria-sort] button" : "tbody button");
  holder.scrollTop = 0;
}

export class Spans {
  #top = new Panel("#top");
  #longest = new Panel("#longest");
  #flame = new Panel("#flame");
  #withAsync = findControl("#with-async");
  #order = "self";
  /** @type {Report[]} */
  #reports = [];
  /** @type {string | null} */
  #name = null;

  /**
   * @param {import("./selection.js").Selection} selection
   * @param {import("./picture.js").Track[]} processes
   */
  constructor(selection, processes) {
    this.selection = selection;
    this.places = new Map(
      processes.flatMap((process) =>
        process.threads.map(({ key, name }) => [
          key,
          processes.length > 1 ? `${titleOf(process)} · ${name}` : name,
        ]),
      ),
    );
    find("#any-name").onclick = () => {
      this.#longest.content.querySelector("button")?.focus(); // as this button goes
      this.#chooseName(null);
    };
    this.#withAsync.onchange = () => this.refresh();
  }

  #options() {
    const options = this.selection.options();
    if (!this.#withAsync.checked) options.set("exclude-phase", "b");
    return options;
  }

  refresh() {
    this.#reports = [];
    const stats = this.#top.load(
      "Adding up the spans…",
      (signal) => this.#add(signal),
      SETTLING_MS,
    );
    const draw = async (/** @type {AbortSignal} */ signal) => {
      await stats;
      signal.throwIfAborted();
      if (this.#top.status.matches(".bad")) throw new Error(this.#top.status.textContent ?? "");
      return "";
    };
    this.#flame.load("Adding up the stacks…", draw);
    this.#findLongest(stats);
  }

  /** @param {AbortSignal} signal */
  async #add(signal) {
    const response = await ask("stats", this.#options(), signal);
    this.#reports = await response.json();
    this.#showTop();
    drawFlame(this.#flame.content, treeOf(this.#reports[0].stacks));
    const { groups, group_count } = this.#reports[0];
    const shown = groups.length < group_count ? `${groups.length} of ` : "";
    const warning = warningOf(response);
    if (warning) this.#top.content.append(remark(warning));
    return group_count ? shown + counted(group_count, "name") : "";
  }

  #showTop() {
    const { groups = [] } = this.#reports.find(({ sort }) => sort === this.#order) ?? {};
    if (groups.length === 0) {
      this.#top.content.replaceChildren(
        remark(`The selection has no spans${this.#withAsync.checked ? "" : " on its threads"}.`),
      );
      return;
    }
    const heads = Object.entries(ORDERS).map(([order, { title }]) => {
      const onclick = () => {
        this.#order = order;
        if (this.#reports.length) this.#showTop();
      };
      const ariaSort = order === this.#order ? "descending" : null;
      const button = make("button", { className: "plain", onclick }, title);
      return make("th", { className: "number", ariaSort }, button);
    });
    const { of } = ORDERS[this.#order];
    const rows = groups.map((group) => {
      const { name } = group.key;
      const figures = [duration(group.self_ns), duration(group.total_ns), count(group.count)];
      const row = makeRow(name, of(group) / of(groups[0]), figures.map(figure), () =>
        this.#chooseName(name, row),
      );
      row.classList.toggle("chosen", name === this.#name);
      return row;
    });
    showTable(this.#top.content, heads, rows);
  }

  /**
   * @param {string | null} name
   * @param {HTMLElement} [row]
   */
  #chooseName(name, row) {
    this.#name = name;
    this.#top.content.querySelector(".chosen")?.classList.remove("chosen");
    row?.classList.add("chosen");
    find("#any-name").hidden = name === null;
    this.#findLongest();
  }

  /** A duration that many spans reach, which spares the server from sorting all the others. */
  #floor() {
    const groups = this.#reports.flatMap((report) => report.groups);
    const floors = groups
      .filter(({ key }) => this.#name === null || key.name === this.#name)
      .map(({ count, p50_ns, p99_ns }) =>
        count > 100 * MANY ? p99_ns : count > 2 * MANY ? p50_ns : 0,
      );
    return Math.floor(Math.max(0, ...floors) * (1 - PERCENTILE_ERROR));
  }

  /** @param {Promise<void>} [turn] One pass at a time leaves a core for what the user asks next. */
  #findLongest(turn) {
    this.#longest.load("Finding the longest…", async (signal) => {
      await turn;
      const options = this.#options();
      if (this.#name !== null) options.set("name", globOf(this.#name));
      const narrowed = new URLSearchParams(options);
      const floor = this.#floor();
      if (floor > this.selection.minDuration) narrowed.set("min-duration", exactTime(floor));
      let spans = await (await ask("longest", narrowed, signal)).json();
      if (floor && spans.length === 0) spans = await (await ask("longest", options, signal)).json();
      this.#showLongest(spans);
      return spans.length ? "Pick one as the window." : "";
    });
  }

  /** @param {Span[]} spans */
  #showLongest(spans) {
    if (spans.length === 0) {
      const which = this.#name === null ? "No span" : "No span of that name";
      this.#longest.content.replaceChildren(remark(`${which} lies wholly in the selection.`));
      return;
    }
    const rows = spans.map(({ name, pid, tid, start, duration_ns }) => {
      const place = this.places.get(keyOf({ pid: decode(pid), tid: decode(tid) })) ?? "";
      const offset = this.selection.offsetOf(start) ?? 0;
      const cells = [
        make("td", { className: "faint", title: place }, place),
        figure(duration(offset)),
        figure(duration(duration_ns)),
      ];
      // A stray event can make a trace years long, where a number misses nanoseconds.
      const slack = Math.floor(2 * Number.EPSILON * (offset + duration_ns));
      const window = { start: offset - slack, end: offset + Math.max(duration_ns, 1) + slack };
      return makeRow(decode(name), duration_ns / spans[0].duration_ns, cells, () =>
        this.selection.change({ window }),
      );
    });
    const heads = ["Start", "Duration"].map((title) => make("th", { className: "number" }, title));
    showTable(
      this.#longest.content,
      [make("th", { className: "thread" }, "Thread"), ...heads],
      rows,
    );
  }
}
