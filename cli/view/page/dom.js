// Building the page. Strings only ever become text nodes, so a name from a trace is never markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {...(Node | string)} children
 */
export function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (node);
}

/** @param {string} selector */
export function find(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/** @param {string} selector Of an input, a select or a button. */
export function findControl(selector) {
  return /** @type {HTMLInputElement} */ (find(selector));
}

/**
 * @param {HTMLElement} node
 * @param {string} text
 * @param {string} [tone] A class, such as "bad".
 */
export function say(node, text, tone = "") {
  node.textContent = text;
  node.className = tone;
}

/** @param {string} text */
export function remark(text) {
  return make("p", { className: "faint" }, text);
}

/**
 * Replaces what a node holds. If the keyboard was there, it goes on from the first match.
 * @param {HTMLElement} holder
 * @param {HTMLElement} content
 * @param {string} selector
 */
export function refill(holder, content, selector) {
  const hadFocus = holder.contains(document.activeElement);
  holder.replaceChildren(content);
  const next = /** @type {HTMLElement | null} */ (holder.querySelector(selector));
  if (hadFocus) next?.focus({ preventScroll: true });
}

/**
 * Makes the controls of a long list one stop for Tab, among which the up and down arrows move.
 * Returns a function to call after the list has changed.
 * @param {HTMLElement} list
 * @param {string} selector
 */
export function rove(list, selector) {
  const items = () => /** @type {HTMLElement[]} */ ([...list.querySelectorAll(selector)]);
  /** @param {EventTarget | null} chosen */
  const stopAt = (chosen) => {
    const all = items();
    const stop = all.find((item) => item === chosen) ?? all[0];
    for (const item of all) item.tabIndex = item === stop ? 0 : -1;
  };
  list.addEventListener("focusin", (event) => stopAt(event.target));
  list.addEventListener("keydown", (event) => {
    const all = items();
    const at = all.findIndex((item) => item === event.target);
    const to = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: all.length - 1 }[event.key];
    if (at < 0 || to === undefined) return;
    event.preventDefault();
    all[to]?.focus();
  });
  return () => stopAt(document.activeElement);
}
