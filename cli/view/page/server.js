// Asking the server, and saying in a panel what is awaited or has gone wrong.
import { find } from "./dom.js";
import { decode } from "./text.js";

/**
 * What the command was given. Its words and `ui` are percent-encoded.
 * @typedef {object} Session
 * @property {string} own_suffix Of the input's format, or of the one that is written instead.
 * @property {boolean} has_pipe Among the inputs, so that only the converted trace can be checked.
 * @property {string} ui
 * @property {string[]} inputs
 * @property {string[]} reading
 * @property {string[]} selection
 * @property {string[]} suffixes
 */

/**
 * @param {string} route
 * @param {URLSearchParams} [parameters]
 * @param {AbortSignal} [signal] Aborting makes the server stop its work.
 */
export async function ask(route, parameters, signal) {
  const response = await fetch(`${route}?${parameters ?? ""}`, { signal }).catch((error) => {
    if (signal?.aborted) throw error;
  });
  // Another run on the same port has another token.
  const isGone = !response || response.status === 403;
  find("#gone").hidden = !isGone;
  if (isGone) throw new Error("The server does not answer.");
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @param {Response} response */
export function warningOf(response) {
  const warning = decode(response.headers.get("Tracekit-Warning") ?? "");
  return warning && `Note: ${warning}.`;
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** A part of the page that waits for one thing at a time. */
export class Panel {
  #controller = new AbortController();

  /** @param {string} selector */
  constructor(selector) {
    this.node = find(selector);
    this.status = find(`${selector} > .head > .status`);
    this.content = find(`${selector} > .content`);
  }

  /**
   * Ends what it was waiting for.
   * @param {string} text
   * @param {{isBusy?: boolean, isError?: boolean}} [state]
   */
  show(text, { isBusy = false, isError = false } = {}) {
    this.#controller.abort();
    this.#controller = new AbortController();
    this.node.ariaBusy = String(isBusy);
    this.status.textContent = text;
    this.status.classList.toggle("bad", isError);
  }

  /**
   * @param {string} waiting What the panel says meanwhile.
   * @param {(signal: AbortSignal) => Promise<string>} work Gives what it says afterwards.
   * @param {number} [delay] Milliseconds in which a further change costs the server nothing.
   */
  async load(waiting, work, delay = 0) {
    this.show(waiting, { isBusy: true });
    const { signal } = this.#controller;
    try {
      if (delay) await new Promise((resolve) => setTimeout(resolve, delay));
      signal.throwIfAborted();
      const text = await work(signal);
      if (!signal.aborted) this.show(text);
    } catch (error) {
      if (signal.aborted) return;
      this.content?.replaceChildren();
      this.show(messageOf(error), { isError: true });
    }
  }
}

/** The delay for work that follows the selection. */
export const SETTLING_MS = 120;
