// Choosing the window: by dragging, the wheel, keys and buttons.
import { find } from "./dom.js";
import { duration, exactTime } from "./text.js";

/** @typedef {import("./selection.js").Selection} Selection */
/** @typedef {import("./selection.js").Interval} Interval */

const LEAST_DRAG_PIXELS = 4;

/**
 * Widens it to round times, which changes it by a thousandth at most.
 * @param {Interval} window
 */
function rounded({ start, end }) {
  const step = 10 ** Math.max(Math.floor(Math.log10((end - start) / 500)), 0);
  return { start: Math.floor(start / step) * step, end: Math.ceil(end / step) * step };
}

/**
 * The time under the pointer.
 * @param {MouseEvent} event
 * @param {Element} plot
 * @param {Interval} range What the plot shows.
 */
export function timeAt(event, plot, { start, end }) {
  const { left, width } = plot.getBoundingClientRect();
  return start + Math.min(Math.max((event.clientX - left) / width, 0), 1) * (end - start);
}

/** @param {Event} event */
export function plotOf(event) {
  return /** @type {Element} */ (event.target).closest(".plot");
}

/**
 * Moves the window by so many of its lengths, and scales it around a point, from 0 to 1.
 * @param {Selection} selection
 * @param {{by?: number, factor?: number, around?: number}} move
 */
function move(selection, { by = 0, factor = 1, around = 0.5 }) {
  const before = selection.window.end - selection.window.start;
  const length = Math.min(Math.max(before * factor, 2), selection.whole.end);
  const wanted = selection.window.start + by * before + around * (before - length);
  const start = Math.max(Math.min(wanted, selection.whole.end - length), 0);
  const window = rounded({ start, end: start + length });
  if (factor === 1) window.end = window.start + before;
  selection.change({ window }, { isSmallStep: true });
}

/**
 * @param {Selection} selection
 * @param {PointerEvent} down
 * @param {Element} plot
 */
function drag(selection, down, plot) {
  const chart = find("#chart");
  const band = find("#dragged");
  const isMap = plot.id === "map";
  const range = isMap ? selection.whole : selection.window;
  const bounds = plot.getBoundingClientRect();
  const windowTo = (/** @type {MouseEvent} */ event) => {
    const times = [down, event].map((end) => timeAt(end, plot, range));
    return rounded({ start: Math.min(...times), end: Math.max(...times) });
  };
  const isDrag = (/** @type {MouseEvent} */ event) =>
    Math.abs(event.clientX - down.clientX) >= LEAST_DRAG_PIXELS;
  const ended = new AbortController();
  const { signal } = ended;
  signal.onabort = () => (band.hidden = true);

  const follow = (/** @type {PointerEvent} */ event) => {
    const { start, end } = windowTo(event);
    const scale = bounds.width / (range.end - range.start);
    const offset = bounds.left - chart.getBoundingClientRect().left;
    band.hidden = !isDrag(event);
    band.style.left = `${offset + (start - range.start) * scale}px`;
    band.style.width = `${(end - start) * scale}px`;
    band.style.top = `${find(isMap ? "#map" : "#axis").offsetTop}px`;
    band.style.height = isMap ? `${bounds.height}px` : "";
    find("#readout").textContent =
      `${duration(end - start)}, from ${exactTime(start)} to ${exactTime(end)}`;
  };
  const finish = (/** @type {PointerEvent} */ event) => {
    ended.abort();
    const { start, end } = selection.window;
    if (isDrag(event)) selection.change({ window: windowTo(event) });
    else if (isMap)
      move(selection, { by: (timeAt(event, plot, range) - start) / (end - start) - 0.5 });
  };
  addEventListener("pointermove", follow, { signal });
  addEventListener("pointerup", finish, { signal });
  addEventListener("pointercancel", () => ended.abort(), { signal });
  addEventListener("keydown", ({ key }) => key === "Escape" && ended.abort(), { signal });
}

/** @param {Selection} selection */
export function offerWindowControls(selection) {
  const actions = {
    earlier: () => move(selection, { by: -0.25 }),
    later: () => move(selection, { by: 0.25 }),
    closer: () => move(selection, { factor: 0.5 }),
    farther: () => move(selection, { factor: 2 }),
    whole: () => selection.change({ window: selection.whole }),
  };
  for (const [id, action] of Object.entries(actions)) find(`#${id}`).onclick = action;

  const { earlier, later, closer, farther, whole } = actions;
  /** @type {Record<string, (() => void) | undefined>} */
  const keys = {
    ArrowLeft: earlier,
    ArrowRight: later,
    "+": closer,
    "=": closer,
    "-": farther,
    0: whole,
  };
  addEventListener("keydown", (event) => {
    const target = /** @type {Element} */ (event.target);
    const isTaken = target.matches("input:not([type=checkbox]), select");
    const arrowsAreFree = target.matches("body, #map, #moves *");
    const action = keys[event.key];
    if (!action || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key.startsWith("Arrow") && !arrowsAreFree) return;
    event.preventDefault();
    action();
  });

  const chart = find("#chart");
  chart.onpointerdown = (event) => {
    const plot = plotOf(event);
    if (plot && event.button === 0) drag(selection, event, plot);
  };
  // A pinch on a touchpad arrives as the wheel with Ctrl.
  const zoom = (/** @type {WheelEvent} */ event) => {
    const plot = plotOf(event);
    if (!plot || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    const around = plot.id === "map" ? 0.5 : timeAt(event, plot, { start: 0, end: 1 });
    move(selection, { factor: 2 ** (Math.min(Math.max(event.deltaY, -50), 50) / 100), around });
  };
  chart.addEventListener("wheel", zoom, { passive: false });
}
