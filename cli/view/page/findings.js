// What validate has found.
import { find, make, remark, say } from "./dom.js";
import { count, counted } from "./text.js";

/**
 * @typedef {object} Finding
 * @property {string} rule
 * @property {string} message
 * @property {number | null} offset
 * @property {number | null} line
 * @property {{name: string} | null} event
 * @property {{pid: string, tid: string, name: string} | null} thread
 */
/**
 * One file of `tracekit validate --format json`.
 * @typedef {object} Outcome
 * @property {number} errors
 * @property {number} warnings
 * @property {number} notes
 * @property {{rule: string, severity: string, count: number, cure: string}[]} rules
 * @property {Finding[]} findings
 */

/** @param {Finding} finding */
function describe({ message, line, event, thread }) {
  const where = [
    event?.name && `“${event.name}”`,
    thread && `on ${thread.name || `thread ${thread.pid}:${thread.tid}`}`,
    line && `at line ${count(line)}`,
  ];
  return make(
    "li",
    {},
    message,
    " ",
    make("span", { className: "faint" }, where.filter(Boolean).join(" ")),
  );
}

/**
 * Returns a summary.
 * @param {HTMLElement} holder
 * @param {Outcome} outcome
 */
export function showFindings(holder, { errors, warnings, notes, rules, findings }) {
  const items = rules.map(({ rule, severity, count: times, cure }) => {
    const examples = findings.filter((finding) => finding.rule === rule);
    const summary = make(
      "summary",
      {},
      make("span", { className: severity }, severity),
      make("code", {}, rule),
      make(
        "span",
        { className: "faint" },
        `${counted(times, "time")}: ${examples[0]?.message ?? ""}`,
      ),
    );
    return make(
      "details",
      {},
      summary,
      make("ul", {}, ...examples.map(describe)),
      make("p", {}, `To fix: ${cure}.`),
    );
  });
  holder.replaceChildren(...(items.length ? items : [remark("Nothing is wrong with the trace.")]));

  const summary = Object.entries({ error: errors, warning: warnings, note: notes })
    .flatMap(([noun, number]) => (number ? counted(number, noun) : []))
    .join(", ");
  const link = find("#verdict");
  say(
    link,
    errors || warnings ? summary : "Valid",
    errors ? "bad" : warnings ? "doubtful" : "good",
  );
  link.hidden = false;
  link.onclick = (event) => {
    event.preventDefault(); // the address keeps the selection
    find("#findings").focus();
  };
  return summary;
}
