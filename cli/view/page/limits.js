// The typed parts of the selection, and its categories.
import { find, findControl, make, remark, rove } from "./dom.js";
import { allOrNone, globOf, isChosen } from "./selection.js";
import { count, exactTime, parseTime, printable } from "./text.js";

/** @typedef {import("./selection.js").Selection} Selection */

/**
 * Makes the change that a field asks for, or gives what is wrong with it.
 * @param {Selection} selection
 * @param {HTMLInputElement} field
 */
function take(selection, field) {
  const empty = field.id === "end" ? exactTime(selection.length) : "0";
  const time = parseTime(field.value.trim() || empty);
  if (time === null || time < 0) return "Give a time with its unit, such as 1.5s, 20ms or 300us.";
  if (field.id === "least") {
    selection.change({ minDuration: time });
    return "";
  }
  const window = { ...selection.window, [field.id]: Number(time) };
  if (window.start > selection.length) return `The trace ends at ${exactTime(selection.length)}.`;
  // From is typed before To, so it may pass the old end.
  if (field.id === "start" && window.start >= window.end) window.end = Infinity;
  if (window.start >= window.end) return "The window must end after it starts.";
  selection.change({ window });
  return "";
}

/** @param {Selection} selection */
export function offerFields(selection) {
  const fields = ["#start", "#end", "#least"].map(findControl);
  if (selection.origin)
    find("#origin").textContent = `Times count from ${exactTime(selection.origin)}.`;
  const show = () => {
    const { window, minDuration, length } = selection;
    const times = [window.start, Math.min(window.end, length), minDuration];
    fields.forEach((field, at) => {
      field.value = field.id === "least" && !minDuration ? "" : exactTime(times[at]);
      field.ariaInvalid = "false";
    });
    find("#typo").textContent = "";
  };
  for (const field of fields) {
    field.onchange = () => {
      const fault = take(selection, field);
      if (!fault) show();
      field.ariaInvalid = String(fault !== "");
      find("#typo").textContent = fault;
    };
  }
  selection.addEventListener("change", show);
  show();
}

/**
 * An event may have several categories. So unticking from All leaves out every event that has one,
 * and ticking from None takes every event that has one.
 * @param {Selection} selection
 * @param {{name: string, events: number}[]} found
 */
export function offerCategories(selection, found) {
  const list = find("#category-list");
  const categories = [...found].sort((a, b) => b.events - a.events);
  const boxes = categories.map(({ name, events }) => {
    const box = make("input", { type: "checkbox", value: globOf(name) });
    box.onchange = () => {
      const { only } = selection.categories;
      const patterns = new Set(selection.categories.patterns);
      patterns[box.checked === only ? "add" : "delete"](box.value);
      selection.change({ categories: { only, patterns } });
    };
    const title = name ? printable(name) : "(no category)";
    const figure = make("span", { className: "faint" }, count(events));
    list.append(make("label", { title }, box, make("span", { className: "name" }, title), figure));
    return box;
  });
  if (boxes.length === 0) list.append(remark("The trace has none."));
  const show = () =>
    boxes.forEach((box) => (box.checked = isChosen(selection.categories, box.value)));
  find("#all-categories").onclick = () => selection.change({ categories: allOrNone(true) });
  find("#no-categories").onclick = () => selection.change({ categories: allOrNone(false) });
  selection.addEventListener("change", show);
  show();
  rove(list, "input")();
}
