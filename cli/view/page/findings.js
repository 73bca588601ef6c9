// What validate has found.
import { find, make, remark, say } from "./dom.js";
import { count, counted, printable } from "./text.js";

const MOST_EXAMPLES = 20;
const OF_PIPE =
  "A pipe cannot be read again, so this is the trace after its conversion. " +
  "The terminal tells if the input was damaged or cut short.";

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
 * @property {string} file
 * @property {number} errors
 * @property {number} warnings
 * @property {number} notes
 * @property {{rule: string, severity: string, count: number, cure: string}[]} rules
 * @property {Finding[]} findings
 */

/** @typedef {Outcome["rules"][number] & {examples: (Finding & {file: string})[]}} Rule */

/** @param {Finding & {file: string}} finding */
function describe({ message, file, line, event, thread }) {
  const where = [
    event?.name && `“${event.name}”`,
    thread && `on ${thread.name || `thread ${thread.pid}:${thread.tid}`}`,
    file && `in ${file}`,
    line && `at line ${count(line)}`,
  ];
  const place = where.filter(Boolean).join(" ");
  return make(
    "li",
    {},
    message,
    " ",
    make("span", { className: "faint" }, place && printable(place)),
  );
}

/**
 * Each rule once for all files, and errors first.
 * @param {Outcome[]} outcomes
 */
function rulesOf(outcomes) {
  /** @type {Map<string, Rule>} */
  const all = new Map();
  for (const { file, rules, findings } of outcomes) {
    for (const one of rules) {
      const sum = all.get(one.rule) ?? { ...one, count: 0, examples: [] };
      all.set(one.rule, sum);
      sum.count += one.count;
      for (const finding of findings.filter(({ rule }) => rule === one.rule))
        sum.examples.push({ ...finding, file: outcomes.length > 1 ? file : "" });
    }
  }
  const rank = (/** @type {Rule} */ { severity }) => ["error", "warning", "note"].indexOf(severity);
  return [...all.values()].sort((a, b) => rank(a) - rank(b));
}

/** @param {Rule} rule */
function makeItem({ rule, severity, count: times, cure, examples }) {
  const gist = `${counted(times, "time")}: ${examples[0]?.message ?? ""}`;
  const summary = make(
    "summary",
    {},
    make("span", { className: severity }, severity),
    make("code", {}, rule),
    make("span", { className: "faint" }, gist),
  );
  const list = make("ul", {}, ...examples.slice(0, MOST_EXAMPLES).map(describe));
  return make("details", {}, summary, list, make("p", {}, `To fix: ${cure}.`));
}

/**
 * Returns a summary.
 * @param {HTMLElement} holder
 * @param {Outcome[]} outcomes
 * @param {boolean} hasPipe
 */
export function showFindings(holder, outcomes, hasPipe) {
  const rules = rulesOf(outcomes);
  const subject = outcomes.length > 1 ? `the ${counted(outcomes.length, "input")}` : "the trace";
  holder.replaceChildren(...rules.map(makeItem));
  if (rules.length === 0) holder.append(remark(`Nothing is wrong with ${subject}.`));
  if (hasPipe) holder.append(remark(OF_PIPE));

  const [errors, warnings, notes] = /** @type {const} */ (["errors", "warnings", "notes"]).map(
    (kind) => outcomes.reduce((sum, outcome) => sum + outcome[kind], 0),
  );
  const summary = Object.entries({ error: errors, warning: warnings, note: notes })
    .flatMap(([noun, number]) => (number ? counted(number, noun) : []))
    .join(", ");
  const link = find("#verdict");
  say(
    link,
    errors || warnings ? summary : hasPipe ? "Valid as converted" : "Valid",
    errors ? "bad" : warnings ? "doubtful" : "good",
  );
  link.hidden = false;
  link.onclick = (event) => {
    event.preventDefault(); // the address keeps the selection
    find("#findings").focus();
  };
  return summary;
}
