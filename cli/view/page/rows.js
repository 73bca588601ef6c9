// The list of processes and threads, with their ticks. Only rows in sight are drawn.
import { find, findControl, make, remark, rove } from "./dom.js";
import { titleOf } from "./picture.js";
import { allOrNone, isChosen } from "./selection.js";
import { count } from "./text.js";

/** @typedef {import("./picture.js").Track} Track */

const MOST_ROWS = 3000;
const ROWS_OPEN_AT_FIRST = 40;

/** @param {Track} track */
export const threadsOf = (track) => (track.process ? [track] : track.threads);

export class Rows {
  #list = find("#rows");
  #search = findControl("#find-thread");
  #all = findControl("#all-threads");
  #rove = rove(this.#list, "input");
  /** @type {Set<Track>} */
  #open = new Set();
  /** @type {Map<Element, Track>} */
  #tracks = new Map();
  /** @type {Set<Element>} */
  #inSight = new Set();
  #observer = new IntersectionObserver((entries) => this.#see(entries), {
    root: this.#list,
    rootMargin: "200px",
  });

  /**
   * @param {Track[]} processes
   * @param {import("./selection.js").Selection} selection
   * @param {(canvas: HTMLCanvasElement, track: Track) => void} draw
   */
  constructor(processes, selection, draw) {
    this.processes = processes;
    this.threads = processes.flatMap((process) => process.threads);
    this.selection = selection;
    this.draw = draw;
    if (processes.length === 1 || processes.length + this.threads.length <= ROWS_OPEN_AT_FIRST)
      this.#open = new Set(processes.filter(({ threads }) => threads.length > 1));
    this.#search.oninput = () => this.#build();
    this.#all.onchange = () => selection.change({ threads: allOrNone(this.#all.checked) });
    selection.addEventListener("change", () => this.#showTicks());
    this.#build();
  }

  /** @param {Track} thread */
  isTicked = (thread) =>
    isChosen(this.selection.threads, thread.pattern, thread.process?.pattern ?? "");

  /** @param {Element} node Within a row. */
  trackAt(node) {
    return this.#tracks.get(node.closest(".row") ?? node);
  }

  redraw() {
    this.#inSight.forEach((row) => this.#drawRow(row));
  }

  /** @param {Element} row */
  #drawRow(row) {
    const track = this.#tracks.get(row);
    const canvas = row.querySelector("canvas");
    if (track && canvas) this.draw(canvas, track);
  }

  /** @param {IntersectionObserverEntry[]} entries */
  #see(entries) {
    for (const { target, isIntersecting } of entries) {
      this.#inSight[isIntersecting ? "add" : "delete"](target);
      target.lastElementChild?.replaceChildren(...(isIntersecting ? [make("canvas")] : []));
      this.#drawRow(target);
    }
  }

  /**
   * Takes whichever is shorter: the patterns of what is ticked, or of what is not.
   * @param {(thread: Track) => boolean} isTicked
   */
  #tick(isTicked) {
    const [ticked, others] = [true, false].map((wanted) =>
      this.processes.flatMap((process) => {
        const threads = process.threads.filter((thread) => isTicked(thread) === wanted);
        if (process.pattern && threads.length === process.threads.length) return process.pattern;
        return threads.map((thread) => thread.pattern);
      }),
    );
    const only = ticked.length <= others.length;
    this.selection.change({ threads: { only, patterns: new Set(only ? ticked : others) } });
  }

  /**
   * @param {HTMLInputElement} box
   * @param {Track[]} threads
   */
  #showTick(box, threads) {
    box.checked = threads.every(this.isTicked);
    box.indeterminate = !box.checked && threads.some(this.isTicked);
    return box.checked || box.indeterminate;
  }

  #showTicks() {
    this.#showTick(this.#all, this.threads);
    for (const [row, track] of this.#tracks) {
      const box = /** @type {HTMLInputElement} */ (row.querySelector("input"));
      row.classList.toggle("left-out", !this.#showTick(box, threadsOf(track)));
    }
  }

  /**
   * @param {Track} process
   * @param {boolean} isOpen
   */
  #setOpen(process, isOpen) {
    this.#open[isOpen ? "add" : "delete"](process);
    this.#build();
    for (const [row, track] of this.#tracks)
      if (track === process) row.querySelector("input")?.focus();
  }

  /**
   * @param {Track} track
   * @param {boolean} isOpen
   */
  #makeRow(track, isOpen) {
    const process = track.process ?? track;
    const title = [titleOf(track), track.id].filter(Boolean).join(" ");
    const holds = (/** @type {Track} */ thread) => thread === track || thread.process === track;
    const box = make("input", { type: "checkbox", ariaLabel: title });
    box.onchange = () => this.#tick((one) => (holds(one) ? box.checked : this.isTicked(one)));
    box.onkeydown = ({ key }) => {
      if (key === "Enter") this.#tick(holds);
      if (key === "ArrowLeft" || (key === "ArrowRight" && !track.process))
        this.#setOpen(process, key === "ArrowRight");
    };
    const name = make("span", { className: "name" }, track.name);
    const only = make("button", { className: "plain only", tabIndex: -1 }, "only");
    only.title = "Tick only this (Enter)";
    only.onclick = () => this.#tick(holds);
    const id = make("span", { className: "id" }, track.id);
    const label = make("span", { className: "label", title }, box, name, id, only);
    if (track.labels) name.after(make("span", { className: "name labels" }, track.labels));
    if (track.process) {
      name.onclick = () => box.click();
    } else {
      const opener = make("button", { className: "plain opener", tabIndex: -1 });
      opener.ariaLabel = `Threads of ${title}`;
      opener.ariaExpanded = String(isOpen);
      opener.onclick = name.onclick = () => this.#setOpen(process, !isOpen);
      box.after(opener);
    }
    const className = `row ${track.process ? "thread" : "process"}`;
    const row = make("div", { className }, label, make("div", { className: "plot" }));
    this.#tracks.set(row, track);
    this.#observer.observe(row);
    return row;
  }

  /** A search shows the threads that it finds, and the processes. */
  #listed() {
    const query = this.#search.value.trim().toLowerCase();
    const isFound = (/** @type {Track} */ track) =>
      `${titleOf(track)} ${track.id}`.toLowerCase().includes(query);
    return this.processes.flatMap((process) => {
      if (isFound(process))
        return this.#open.has(process) ? [process, ...process.threads] : process;
      const threads = process.threads.filter(isFound);
      return threads.length ? [process, ...threads] : [];
    });
  }

  #build() {
    this.#observer.disconnect();
    this.#tracks.clear();
    this.#inSight.clear();
    const tracks = this.#listed();
    this.#list.replaceChildren(
      ...tracks
        .slice(0, MOST_ROWS)
        .map((track, at) => this.#makeRow(track, tracks[at + 1]?.process === track)),
    );
    if (tracks.length === 0) this.#list.append(remark("No process or thread has that name or id."));
    if (tracks.length > MOST_ROWS)
      this.#list.append(remark(`${count(tracks.length - MOST_ROWS)} more: find one by its name.`));
    this.#showTicks();
    this.#rove();
  }
}
