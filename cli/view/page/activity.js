// The activity panel: the whole trace as a map, an axis, and the rows for the window.
import { find, make } from "./dom.js";
import { Picture } from "./picture.js";
import { Rows, threadsOf } from "./rows.js";
import { ask, SETTLING_MS, warningOf } from "./server.js";
import { counted, duration, exactTime, percent } from "./text.js";
import { offerWindowControls, plotOf, timeAt } from "./window.js";

const SHARP_COLUMNS = 400;
const HINT = "Drag to choose a window. Back undoes it.";
const AXIS_PIXELS_PER_CHARACTER = 8;

/**
 * @param {HTMLElement} axis
 * @param {import("./selection.js").Interval} window
 */
function drawAxis(axis, { start, end }) {
  const scale = axis.clientWidth / (end - start);
  const unit = exactTime(end).replace(/[\d.]/g, "");
  const labelOf = (/** @type {number} */ time) => exactTime(time, unit).replace("u", "µ");
  const roomFor = (/** @type {number} */ time) =>
    (labelOf(time).length + 1) * AXIS_PIXELS_PER_CHARACTER;
  const steps = Array.from({ length: 57 }, (_, at) => [1, 2, 5][at % 3] * 10 ** Math.floor(at / 3));
  // An odd multiple of a step has all the digits that any has.
  const step = steps.find(
    (one) => one * scale >= 24 + roomFor((Math.floor(end / one / 2) * 2 + 1) * one),
  );
  axis.replaceChildren();
  if (!step) return;
  for (let at = 0; at < axis.clientWidth / 24; at++) {
    const time = (Math.ceil(start / step) + at) * step;
    const left = (time - start) * scale;
    if (left + roomFor(time) > axis.clientWidth) break;
    axis.appendChild(make("span", {}, labelOf(time))).style.left = `${left}px`;
  }
}

export class Activity {
  #peaks = { events: 1, busy: 1 };
  #sharpened = "";

  /**
   * @param {import("./server.js").Panel} panel
   * @param {import("./picture.js").Overview} overview
   * @param {import("./picture.js").Track[]} processes
   * @param {import("./selection.js").Selection} selection
   */
  constructor(panel, overview, processes, selection) {
    this.panel = panel;
    this.selection = selection;
    this.whole = this.sharp = new Picture(overview, selection.whole);
    this.rows = new Rows(processes, selection, (canvas, track) => {
      const peaks = track.process ? { ...this.#peaks, busy: 1 } : this.#peaks;
      this.picture.draw(canvas, threadsOf(track), selection.window, peaks);
    });
    offerWindowControls(selection);
    const chart = find("#chart");
    chart.onpointermove = (event) => event.buttons || this.#readOut(event);
    chart.onpointerleave = () => (find("#readout").textContent = HINT);
    find("#readout").textContent = HINT;
    new ResizeObserver(() => this.#draw()).observe(find("#axis"));
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.#draw();
  }

  /** The best that is at hand for the window. */
  get picture() {
    const isBetter = this.sharp.width < this.whole.width;
    return isBetter && this.sharp.resolves(this.selection.window, 0) ? this.sharp : this.whole;
  }

  /** About how many events the window has on the ticked threads. */
  estimate() {
    const { threads, isTicked } = this.rows;
    return this.picture.eventsIn(threads.filter(isTicked), this.selection.window);
  }

  /** Draws at once with what there is, and then asks for more detail if that is too coarse. */
  refresh() {
    const { selection, panel } = this;
    const { window } = selection;
    const options = selection.windowOptions();
    const caption = selection.hasWindow
      ? `${duration(window.end - window.start)} of ${duration(selection.length)}`
      : "";
    this.#draw();
    if (this.picture.resolves(window, SHARP_COLUMNS) || this.#sharpened === String(options)) {
      panel.show(caption);
      return;
    }
    const sharpen = async (/** @type {AbortSignal} */ signal) => {
      const response = await ask("activity", options, signal);
      this.sharp = new Picture(await response.json(), window);
      this.#sharpened = String(options);
      this.#draw();
      return warningOf(response) || caption;
    };
    panel.load("Reading this window in detail…", sharpen, SETTLING_MS);
  }

  #draw() {
    const { window, whole, hasWindow } = this.selection;
    this.#peaks = this.picture.peaks(this.rows.processes, window);
    this.rows.redraw();
    const map = /** @type {HTMLCanvasElement} */ (find("#map canvas"));
    this.whole.draw(map, this.rows.threads, whole, this.whole.peaks([this.rows], whole));
    const band = find("#map-window");
    band.hidden = !hasWindow;
    band.style.left = `min(${(100 * window.start) / whole.end}%, 100% - 3px)`;
    band.style.width = `${(100 * (window.end - window.start)) / whole.end}%`;
    for (const id of ["earlier", "later", "farther", "whole"])
      find(`#${id}`).ariaDisabled = String(!hasWindow);
    drawAxis(find("#axis"), window);
  }

  /** @param {PointerEvent} event */
  #readOut(event) {
    const plot = plotOf(event);
    const track = plot && this.rows.trackAt(plot);
    let text = HINT;
    if (track) {
      const { picture } = this;
      const time = timeAt(event, plot, this.selection.window);
      const [column] = picture.within({ start: time, end: time });
      const { events, busy } = picture.columnsOf(threadsOf(track));
      const share = busy[column] ?? 0;
      const inSpans = threadsOf(track).length > 1 ? `${share.toFixed(1)} threads` : percent(share);
      text =
        `${duration(picture.width)} at ${duration(time)}: ` +
        `${counted(events[column] ?? 0, "event")}, ${inSpans} in spans`;
    }
    find("#readout").textContent = text;
  }
}
