// A flame graph, with the outermost spans on top.
import { find, make, refill, remark } from "./dom.js";
import { duration, percent, printable, splitPath } from "./text.js";

const ROW_PIXELS = 20;
const LEAST_SHARE = 0.002;
const LEAST_NAMED_PIXELS = 28;

/**
 * @typedef {object} Frame
 * @property {string} name
 * @property {number} total
 * @property {number} self
 * @property {Frame | null} parent
 * @property {Frame[]} children
 */
/**
 * As tracekit_stats(3) gives them.
 * @typedef {object} Stacks
 * @property {number} total_ns
 * @property {{key: {name: string}, parent: number, total_ns: number, self_ns: number}[]} frames
 */

/** @param {Stacks} stacks */
export function treeOf(stacks) {
  /** @type {Frame[]} */
  const frames = [
    { name: "All threads", total: stacks.total_ns, self: 0, parent: null, children: [] },
  ];
  for (const { key, parent: place, total_ns: total, self_ns: self } of stacks.frames) {
    const parent = frames[place];
    const frame = { name: printable(key.name), total, self, parent, children: [] };
    parent.children.push(frame);
    frames.push(frame);
  }
  return frames[0];
}

/** @param {string} name */
function hueOf(name) {
  let hash = 0;
  for (let at = 0; at < name.length; at++) hash = (hash * 31 + name.charCodeAt(at)) % 9973;
  return 165 + (hash % 110);
}

/**
 * @param {HTMLElement} holder
 * @param {Frame} root
 * @param {Frame} [zoomed] The frame that takes the whole width.
 */
export function drawFlame(holder, root, zoomed = root) {
  const caption = find("#frame");
  caption.textContent = root.total ? "Click a frame to zoom in, and one above it to zoom out." : "";
  if (!root.total) {
    holder.replaceChildren(remark("No thread spends time in a span here."));
    return;
  }
  const graph = make("div", { className: "frames" });
  const pixels = holder.clientWidth;
  /** @type {Map<Frame, HTMLElement>} */
  const boxes = new Map();
  /** @type {Frame[][]} */
  const levels = [];

  const zoomTo = (/** @type {Frame} */ frame) => {
    drawFlame(holder, root, frame);
    find("#flame [tabindex='0']").focus();
  };

  /** @type {(frame: Frame, depth: number, left: number, width: number) => HTMLElement} */
  const add = (frame, depth, left, width) => {
    const text =
      `${duration(frame.total)} (${percent(frame.total / root.total)})` +
      `${frame.self ? `, self ${duration(frame.self)}` : ""}: ${frame.name}`;
    const box = make("button", { ariaLabel: text, tabIndex: frame === zoomed ? 0 : -1 });
    box.textContent = width * pixels >= LEAST_NAMED_PIXELS ? splitPath(frame.name)[1] : "";
    box.style.cssText = `left: ${100 * left}%; width: ${100 * width}%; top: ${depth * ROW_PIXELS}px`;
    box.style.setProperty("--hue", String(hueOf(frame.name)));
    box.onfocus = box.onpointerenter = () => (caption.textContent = text);
    box.onclick = () => zoomTo(frame);
    const place = (levels[depth] ??= []).push(frame) - 1;
    box.onkeydown = (event) => {
      const next = {
        ArrowUp: frame.parent,
        ArrowDown: levels[depth + 1]?.find((child) => child.parent === frame) ?? null,
        ArrowLeft: levels[depth][place - 1] ?? null,
        ArrowRight: levels[depth][place + 1] ?? null,
      }[event.key];
      if (next !== undefined) event.preventDefault();
      if (next) boxes.get(next)?.focus();
    };
    boxes.set(frame, box);
    return graph.appendChild(box);
  };

  /** @type {(frame: Frame, depth: number, left: number) => void} */
  const addTree = (frame, depth, left) => {
    add(frame, depth, left, frame.total / zoomed.total).classList.toggle("grey", frame === root);
    let rest = frame.total - frame.self;
    for (const child of frame.children.sort((a, b) => b.total - a.total)) {
      if (child.total < LEAST_SHARE * zoomed.total) break;
      addTree(child, depth + 1, left);
      left += child.total / zoomed.total;
      rest -= child.total;
    }
    // A gap would read as self time.
    if (rest >= LEAST_SHARE * zoomed.total) {
      const others = {
        name: "(narrower spans)",
        total: rest,
        self: 0,
        parent: frame,
        children: [],
      };
      const box = add(others, depth + 1, left, rest / zoomed.total);
      box.classList.add("grey");
      box.onclick = () => zoomTo(frame);
    }
  };

  const above = [];
  for (let frame = zoomed.parent; frame; frame = frame.parent) above.unshift(frame);
  above.forEach((frame, depth) => add(frame, depth, 0, 1).classList.add("grey"));
  addTree(zoomed, above.length, 0);
  graph.style.height = `${levels.length * ROW_PIXELS}px`;
  refill(holder, graph, "[tabindex='0']");
}
