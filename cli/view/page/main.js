// The page: first what the index gives at once, then whatever needs a pass over the trace.
import { Activity } from "./activity.js";
import { find } from "./dom.js";
import { showFindings } from "./findings.js";
import { offerCategories, offerFields } from "./limits.js";
import { processesOf } from "./picture.js";
import { Piece } from "./piece.js";
import { Selection } from "./selection.js";
import { ask, messageOf, Panel } from "./server.js";
import { Spans } from "./spans.js";
import { counted, decode, duration, parseTime, printable } from "./text.js";

/** @param {string} route */
const askJson = async (route) => (await ask(route)).json();

/** @param {import("./server.js").Session} session */
function showTitle({ inputs }) {
  const names = inputs.map((input) =>
    input === "-" ? "standard input" : printable(decode(input)),
  );
  const first = names[0].split("/").findLast(Boolean) ?? names[0];
  const title = names.length > 1 ? `${first} and ${names.length - 1} more` : first;
  Object.assign(find("#title"), { textContent: title, title: names.join("\n") });
  document.title = `${title} – tracekit`;
}

/**
 * These two passes take turns.
 * @param {import("./server.js").Session} session
 * @param {Selection} selection
 */
function readWhole(session, selection) {
  const listed = new Panel("#categories").load("Reading…", async () => {
    const { categories, producer } = await askJson("info");
    offerCategories(selection, categories);
    if (producer) find("#facts").append(` · likely from ${producer}`);
    return "";
  });
  const findings = new Panel("#findings");
  findings.load("Checking the whole trace…", async () => {
    await listed;
    return showFindings(findings.content, (await askJson("findings")).files, session.has_pipe);
  });
}

/** @param {Panel} panel */
async function start(panel) {
  /** @type {[import("./server.js").Session, import("./picture.js").Overview]} */
  const [session, overview] = await Promise.all([askJson("session"), askJson("activity")]);
  const [first, last] = [overview.time?.start, overview.time?.end].map(
    (time) => parseTime(time ?? "") ?? 0n,
  );
  const selection = new Selection(first, last);
  const processes = processesOf(overview);
  showTitle(session);
  find("#facts").textContent = [
    duration(selection.length),
    counted(overview.events, "event"),
    counted(processes.length, "process"),
    counted(overview.threads.length, "thread"),
  ].join(" · ");

  const activity = overview.time && new Activity(panel, overview, processes, selection);
  if (!activity) {
    panel.show("No event of this trace has a time.");
    for (const part of ["#moves", "#chart", "#legend", "#limits"]) find(part).hidden = true;
  }
  offerFields(selection);
  readWhole(session, selection);
  const estimate = () => activity?.estimate() ?? overview.events;
  const parts = [
    activity,
    new Piece(session, selection, estimate),
    new Spans(selection, processes),
  ];
  const refresh = () => parts.forEach((part) => part?.refresh());
  selection.addEventListener("change", refresh);
  refresh();
}

const panel = new Panel("#activity");
panel.show("Reading the trace…", { isBusy: true });
find("#retry").onclick = () =>
  ask("session").then(
    () => location.reload(),
    () => {},
  );
start(panel).catch((error) => panel.show(messageOf(error), { isError: true }));
