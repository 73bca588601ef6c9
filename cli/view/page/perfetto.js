// Handing a piece to the Perfetto UI by message. It goes from tab to tab, and is not uploaded.
import { ask } from "./server.js";

const PING_MS = 100;
const PATIENCE_MS = 10000;

/**
 * Perfetto ignores a window that does not lie within what it has loaded.
 * @param {URL} ui
 * @param {bigint[] | null} window
 * @param {Response} piece
 */
function addressFor(ui, window, piece) {
  const address = new URL(ui);
  const [first, last] = piece.headers.get("Tracekit-Time-Range")?.split(" ").map(BigInt) ?? [];
  if (window && first < last) {
    const start = window[0] > first ? window[0] : first;
    const end = window[1] < last ? window[1] : last;
    if (start < end) address.hash = `!/?visStart=${start}&visEnd=${end}`;
  }
  return address;
}

/**
 * The UI loses messages until it has started, so it is asked until it answers.
 * @param {Window} tab
 * @param {string} origin
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
function answerOf(tab, origin, signal) {
  return new Promise((resolve, reject) => {
    const timer = setInterval(() => tab.postMessage("PING", origin), PING_MS);
    const hear = (/** @type {MessageEvent} */ event) => {
      if (event.source === tab && event.origin === origin && event.data === "PONG") resolve();
    };
    addEventListener("message", hear, { signal });
    signal.addEventListener("abort", () => {
      clearInterval(timer);
      reject(signal.reason);
    });
  });
}

/**
 * Call it from a click, or the tab is blocked.
 * @param {object} piece
 * @param {URL} piece.ui
 * @param {Promise<{options: URLSearchParams, fileName: string}>} piece.request
 * @param {bigint[] | null} piece.window
 * @param {(text: string, tone?: string) => void} tell
 */
export async function openInPerfetto({ ui, request, window }, tell) {
  const tab = open("", "_blank");
  if (!tab) {
    tell("The browser blocked the new tab. Allow pop-ups for this page, and click again.", "bad");
    return;
  }
  const unreachable =
    `The Perfetto UI at ${ui.origin} does not answer. It needs the network, unless ` +
    "--ui names a copy of your own. Download works without it.";
  let whenClosed = "";
  const ended = new AbortController();
  const watch = setInterval(() => tab.closed && ended.abort(), PING_MS);
  let patience;
  try {
    tab.document.title = tab.document.body.textContent = "Cutting the piece for Perfetto…";
    tab.document.documentElement.style.cssText = "color-scheme: light dark; font: 16px system-ui";
    tell("Cutting the piece…");
    const { options, fileName } = await request;
    const response = await ask("piece", options, ended.signal);
    const buffer = await response.arrayBuffer();
    tab.location.replace(addressFor(ui, window, response));
    tell(`Waiting for ${ui.host}…`);
    whenClosed = unreachable;
    patience = setTimeout(() => tell(unreachable, "bad"), PATIENCE_MS);
    await answerOf(tab, ui.origin, ended.signal);
    tab.postMessage({ perfetto: { buffer, title: fileName, fileName } }, ui.origin, [buffer]);
    tell("Opened in another tab.", "faint");
  } catch (error) {
    if (!tab.closed) {
      tab.close();
      throw error;
    }
    tell(whenClosed, "bad");
  } finally {
    ended.abort();
    clearInterval(watch);
    clearTimeout(patience);
  }
}
