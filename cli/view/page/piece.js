// The piece: its size, whether Perfetto can hold it, and the three ways to get it.
import { commandFor } from "./command.js";
import { find, findControl, make, say } from "./dom.js";
import { openInPerfetto } from "./perfetto.js";
import { ask, messageOf, Panel, SETTLING_MS, warningOf } from "./server.js";
import { counted, decode, size } from "./text.js";

// A tab can usually have 2 GB, and WebAssembly 4 GB. It holds the file, and tables that are up to
// four times as large as a binary file, or as large as a text.
const USUAL_MEMORY = 2e9;
const MOST_MEMORY = 4e9;
const GROWTH_OF_BINARY = 5;
const GROWTH_OF_TEXT = 2;

const [FXT, TEXT, PROTOBUF] = [".fxt", ".json", ".pftrace"];
const ADVICE = "Choose a shorter window, fewer threads or categories, or a least duration.";

export class Piece {
  #panel = new Panel("#piece");
  #suffix = findControl("#suffix");
  #isSuffixChosen = false;
  #measured = Promise.resolve();
  /** @type {Promise<number> | undefined} */
  #bytesPerEvent;

  /**
   * @param {import("./server.js").Session} session
   * @param {import("./selection.js").Selection} selection
   * @param {() => number} estimate Of the selected events.
   */
  constructor(session, selection, estimate) {
    this.session = session;
    this.selection = selection;
    this.estimate = estimate;
    const name = decode(session.inputs[0]).split("/").findLast(Boolean) ?? "";
    this.stem = name.replace(/(\.\w+)?(\.gz|\.zst)?$/, "").replace(/[^\p{L}\p{N}.-]+/gu, "_");
    this.stem = this.stem.replace(/^[-._]+/, "") || "trace";

    this.viewerSuffix = session.own_suffix === PROTOBUF ? PROTOBUF : FXT;

    const suffixes = [...new Set(session.suffixes)].flatMap((suffix) => [
      suffix,
      `${suffix}.gz`,
      `${suffix}.zst`,
    ]);
    this.#suffix.append(...suffixes.map((value) => make("option", { value }, `as ${value}`)));
    this.#suffix.onchange = () => {
      this.#isSuffixChosen = true;
      this.#showCommand();
    };
    const attempt = (/** @type {() => Promise<void>} */ action) => () =>
      action().catch((error) => this.#tell(messageOf(error), "bad"));
    find("#open").onclick = attempt(() => this.#open());
    find("#download").onclick = attempt(() => this.#download());
    find("#copy").onclick = attempt(async () => {
      getSelection()?.selectAllChildren(find("#command"));
      await navigator.clipboard.writeText(find("#command").textContent ?? "");
      find("#copy").textContent = "Copied";
    });
  }

  refresh() {
    this.#tell("");
    this.#showCommand();
    if (this.selection.isEmpty) {
      this.#panel.show("");
      this.#showSize(0, 0);
      return;
    }
    findControl("#open").disabled = findControl("#download").disabled = false;
    this.#measured = this.#panel.load("Measuring…", (signal) => this.#measure(signal), SETTLING_MS);
  }

  /** @type {(text: string, tone?: string) => void} */
  #tell = (text, tone) => say(find("#handover"), text, tone);

  /** @param {string} suffix */
  #request(suffix, options = this.selection.options()) {
    options.set("suffix", suffix);
    return { options, fileName: `${this.stem}-piece${suffix}` };
  }

  #showCommand() {
    if (!this.#isSuffixChosen) this.#suffix.value = this.viewerSuffix;
    const { fileName } = this.#request(this.#suffix.value);
    const words = commandFor(this.session, this.selection.options(), fileName);
    find("#command").replaceChildren(
      ...words.flatMap((word) => [" ", make("span", {}, word)]).slice(1),
    );
    find("#copy").textContent = "Copy";
  }

  /** @param {AbortSignal} signal */
  async #measure(signal) {
    // The estimate is one of FXT, in which a system trace is several times as large.
    if (this.selection.looksAtEvents || this.viewerSuffix === PROTOBUF) {
      say(find("#size"), "…", "faint");
      say(find("#fit"), "The size is not known yet.", "faint");
    } else {
      this.#bytesPerEvent ??= ask("brief")
        .then((response) => response.json())
        .then(
          (brief) => brief.bytes / brief.events,
          () => 0,
        );
      const events = Math.max(this.estimate(), 1);
      const bytes = events * (await this.#bytesPerEvent);
      signal.throwIfAborted();
      this.#showSize(events, Number(bytes.toPrecision(2)), true);
      if (bytes * GROWTH_OF_BINARY > 1.5 * MOST_MEMORY) return "";
    }
    const { suffix, events, bytes, warning } = await this.#sizeForViewer(signal);
    if (suffix !== this.viewerSuffix) {
      this.viewerSuffix = suffix;
      this.#showCommand();
    }
    this.#showSize(events, bytes);
    return [events && `as ${suffix}`, warning].filter(Boolean).join(". ");
  }

  /**
   * Perfetto shows FXT best, but not its samples or system trace. Then the first format is taken
   * that hides nothing, if there is one.
   * @param {AbortSignal} signal
   */
  async #sizeForViewer(signal) {
    const others = this.session.own_suffix === PROTOBUF ? [] : [TEXT, PROTOBUF];
    const sizes = [];
    for (const suffix of new Set([this.viewerSuffix, ...others])) {
      const response = await ask("size", this.#request(suffix).options, signal);
      const { events, bytes, hides } = await response.json();
      const found = { suffix, events, bytes, warning: warningOf(response) };
      if (!hides) return found;
      sizes.push(found);
    }
    return sizes[0];
  }

  /**
   * @param {number} events
   * @param {number} bytes
   */
  #showSize(events, bytes, isEstimate = false) {
    const isText = !isEstimate && this.viewerSuffix === TEXT;
    const memory = bytes * (isText ? GROWTH_OF_TEXT : GROWTH_OF_BINARY);
    const figures = isEstimate
      ? `About ${size(bytes)}`
      : `${size(bytes)}, ${counted(events, "event")}`;
    say(find("#size"), events ? figures : "Nothing is selected");
    const fit = find("#fit");
    if (!events) say(fit, "Widen the window, or tick more threads or categories.", "doubtful");
    else if (memory <= USUAL_MEMORY) say(fit, "Perfetto can hold it.", "good");
    else if (memory <= MOST_MEMORY)
      say(fit, `Perfetto may run out of memory. ${ADVICE}`, "doubtful");
    else say(fit, `Too large for Perfetto. ${ADVICE}`, "bad");
    findControl("#open").disabled = !events || memory > MOST_MEMORY;
    findControl("#download").disabled = !events;
  }

  async #open() {
    const { times, hasWindow } = this.selection;
    const options = this.selection.options();
    const piece = {
      ui: new URL(decode(this.session.ui)),
      request: this.#measured.then(() => this.#request(this.viewerSuffix, options)),
      window: hasWindow ? times : null,
    };
    await openInPerfetto(piece, this.#tell);
  }

  /** The browser saves it as it arrives, whatever its size. */
  async #download() {
    const { options, fileName } = this.#request(this.#suffix.value);
    await ask("icon.svg"); // to find that the server is gone, which a download would not tell
    make("a", { href: `download?${options}`, download: fileName }).click();
    this.#tell(`The browser saves ${fileName} once it is cut.`, "faint");
  }
}
