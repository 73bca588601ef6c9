// Zoom and search for the graphs of flame_svg.c. Names are only ever read and set as text.
"use strict";
(() => {
  const PADDING = 3;
  const COLUMN_WIDTH = 7.25;
  const SVG = "http://www.w3.org/2000/svg";
  const HTML = "http://www.w3.org/1999/xhtml";

  const graph = /** @type {Element} */ (document.querySelector("#frames"));
  // A parent comes before its children, and the root is its own parent.
  const boxes = Array.from(graph.children, (node) => {
    const [title, rect, text] = Array.from(node.children);
    const name = (title.textContent ?? "").split("\n")[0];
    return {
      node,
      rect,
      text,
      name,
      change: node.getAttribute("data-change") ?? "",
      parent: Number(node.getAttribute("data-parent")),
      left: Number(rect.getAttribute("x")),
      width: Number(rect.getAttribute("width")),
    };
  });
  if (boxes.length === 0) return;
  const root = boxes[0];

  /**
   * @param {Element} parent
   * @param {string} space
   * @param {string} tag
   * @param {Record<string, string | number>} attributes
   */
  function add(parent, space, tag, attributes) {
    const node = document.createElementNS(space, tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
    parent.append(node);
    return node;
  }

  const page = document.documentElement;
  const fieldLeft = root.left + root.width - 240;
  add(page, SVG, "style", {}).textContent = `
    #frames g { cursor: pointer }
    .above rect { opacity: 0.5 }
    .hidden { display: none }
    .missed rect { opacity: 0.25 }
    .missed text { fill: #777 }
    #frames .found rect { stroke: #000; stroke-width: 0.7 }
    input { box-sizing: border-box; width: 100%; height: 100%; font: inherit }`;
  const status = add(page, SVG, "text", {
    id: "status",
    class: "caption",
    x: fieldLeft - 10,
    y: 23,
    "text-anchor": "end",
  });
  const holder = add(page, SVG, "foreignObject", { x: fieldLeft, y: 7, width: 240, height: 24 });
  const field = /** @type {HTMLInputElement} */ (
    add(holder, HTML, "input", {
      type: "search",
      placeholder: "Search (/)",
      "aria-label": "Search",
    })
  );

  /**
   * Sets the label of a box, cut to its width.
   * @param {typeof root} box
   * @param {number} width
   */
  function fit(box, width) {
    const characters = Array.from(box.name);
    const room = width - 2 * PADDING;
    let count = Math.floor(room / COLUMN_WIDTH);
    const cut = () => {
      if (characters.length + box.change.length <= count) return box.name + box.change;
      if (characters.length <= count) return box.name;
      return count < 3 ? "" : characters.slice(0, count - 1).join("") + "\u2026";
    };
    box.text.textContent = cut();
    // Characters beyond ASCII may be wider. Measuring is slow, so only they are measured.
    if (/^[ -~]*$/.test(box.name)) return;
    const text = /** @type {SVGTextElement} */ (box.text);
    while (text.textContent && text.getComputedTextLength() > room) {
      count = Math.min(count, characters.length + box.change.length) - 1;
      text.textContent = cut();
    }
  }

  /** @param {number} chosen */
  function zoom(chosen) {
    const above = new Set();
    for (let at = chosen; at > 0; at = boxes[at].parent) above.add(boxes[at].parent);
    const inside = new Set([chosen]);
    const scale = root.width / boxes[chosen].width;
    boxes.forEach((box, at) => {
      if (at > 0 && inside.has(box.parent)) inside.add(at);
      const isShown = above.has(at) || inside.has(at);
      box.node.classList.toggle("above", above.has(at));
      box.node.classList.toggle("hidden", !isShown);
      if (!isShown) return;
      const left = root.left + (above.has(at) ? 0 : (box.left - boxes[chosen].left) * scale);
      const width = above.has(at) ? root.width : box.width * scale;
      box.rect.setAttribute("x", String(left));
      box.rect.setAttribute("width", String(width));
      box.text.setAttribute("x", String(left + PADDING));
      box.node.classList.toggle("thin", width < 1);
      fit(box, width);
    });
  }

  /**
   * Names are full of brackets and stars, so a query is tried as plain text too.
   * @param {string} query
   * @returns {(name: string) => boolean}
   */
  function matcher(query) {
    const holds = (/** @type {string} */ name) => name.toLowerCase().includes(query.toLowerCase());
    try {
      const pattern = new RegExp(query, "i");
      return boxes.some((box) => holds(box.name)) ? holds : (name) => pattern.test(name);
    } catch {
      return holds;
    }
  }

  function search() {
    const matches = matcher(field.value);
    const covered = new Set(); // by a match, so that one inside another counts once
    let count = 0;
    let width = 0;
    boxes.forEach((box, at) => {
      const isFrame = at > 0 && !box.node.classList.contains("narrow");
      const isFound = field.value !== "" && isFrame && matches(box.name);
      box.node.classList.toggle("found", isFound);
      box.node.classList.toggle("missed", field.value !== "" && !isFound);
      if (isFound) count++;
      if (isFound && !covered.has(box.parent)) width += box.width;
      if (isFound || covered.has(box.parent)) covered.add(at);
    });
    status.textContent = field.value
      ? `Found ${count} of the frames drawn: ${((100 * width) / root.width).toFixed(1)}% of all`
      : "Click a frame to zoom; Esc resets";
  }

  graph.addEventListener("click", (event) => {
    const at = boxes.findIndex((box) => box.node.contains(/** @type {Node} */ (event.target)));
    if (at >= 0) zoom(at);
  });
  field.addEventListener("input", search);
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== field) {
      event.preventDefault();
      field.focus();
    } else if (event.key === "Escape") {
      field.value = "";
      search();
      zoom(0);
    }
  });
  search();
})();
