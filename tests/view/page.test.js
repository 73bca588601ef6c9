// The page of `tracekit view`, in headless Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import * as support from "./support.js";

const { settled } = support;
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "tracekit-test-"));

const TAG = '<img src=x onerror="document.title=1">';
const ODD_CATEGORY = "it's $(odd) [*]\x1b";
const FILE = "a job's $HOME.json";
const EPOCH_US = 1_700_000_000_000_000; // in nanoseconds, more than a JavaScript number holds

const span = (pid, tid, name, cat, ms, length) => ({
  ph: "X",
  pid,
  tid,
  name,
  cat,
  ts: EPOCH_US + ms * 1000,
  dur: length * 1000,
});
const named = (kind, pid, tid, name) => ({
  ph: "M",
  name: `${kind}_name`,
  pid,
  tid,
  args: { name },
});

// One second: `main` has a frame every 10 ms with a draw inside, and `loader` a read every 20 ms.
const JOB = [
  named("process", 1, 1, "game"),
  named("thread", 1, 1, "main"),
  named("thread", 1, 2, "loader"),
  named("thread", "gpu,0", "a*", `thread ${TAG}`),
  span(1, 1, "run", "loop", 0, 1000),
  span("gpu,0", "a*", TAG, ODD_CATEGORY, 300, 250),
  span("gpu,0", "ab", "copy", TAG, 600, 50),
  span("gpu,0", "ab", `overlaps ${TAG}`, TAG, 640, 20),
  ...Array.from({ length: 100 }, (_, at) => span(1, 1, "frame", "loop", at * 10, 8)),
  ...Array.from({ length: 100 }, (_, at) => span(1, 1, "draw", "render", at * 10 + 1, 2)),
  ...Array.from({ length: 50 }, (_, at) => span(1, 2, "read", "io", at * 20, 5)),
];

// Protobuf: a packet with a bundle of CPU 0, whose one ftrace event is a switch from pid 1 to 2.
const nest = (tag, ...bytes) => [tag, bytes.length, ...bytes];
const SCHED_SWITCH = Buffer.from(
  nest(0x0a, ...nest(0x0a, 8, 0, ...nest(0x12, 8, 100, 16, 1, ...nest(0x22, 16, 1, 48, 2)))),
);

let browser;
let deadSite;
before(async () => {
  browser = await support.launchBrowser();
  deadSite = await support.startSite((_, response) => response.writeHead(503).end("down"));
});
after(async () => {
  await browser.close();
  fs.rmSync(folder, { recursive: true });
});

async function view(t, events, { inputs = [FILE], words = [], ui = deadSite, viewport } = {}) {
  fs.writeFileSync(path.join(folder, FILE), JSON.stringify(events));
  const server = await support.startView([...inputs, "--ui", ui.origin, ...words], folder);
  const context = await support.newContext(browser, { viewport });
  const page = await context.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  t.after(async () => {
    await context.close();
    assert.equal(await server.stop(), 0);
    assert.deepEqual(errors, []);
  });
  await page.goto(server.address);
  return { page: await settled(page), server };
}

const textOf = async (page, selector) => (await settled(page)).locator(selector).textContent();
const shows = (page, selector, text) => page.locator(selector, { hasText: text }).waitFor();
const rowOf = (page, name) => page.locator("#rows .row", { hasText: name });

async function type(page, label, text) {
  await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press("Enter");
}

function shell(command) {
  const env = { ...process.env, PATH: `${support.BUILD}:${process.env.PATH}` };
  return execFileSync("bash", ["-c", command], { cwd: folder, env, stdio: "pipe" }).toString();
}

function spansIn(file) {
  const { traceEvents } = JSON.parse(shell(`tracekit convert '${file}' -f json`));
  return traceEvents.filter(({ ph }) => ph === "X");
}

/** Runs the command that the page shows. */
async function spansByCommand(page) {
  const command = await textOf(page, "#command");
  shell(command);
  return spansIn(command.split(" ").at(-1));
}

async function download(page) {
  const [saved] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  const file = path.join(folder, `saved-${saved.suggestedFilename()}`);
  await saved.saveAs(file);
  return file;
}

async function tableOf(page, selector) {
  return (await settled(page))
    .locator(`${selector} tbody tr`)
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
}

test("Perfetto shows the piece of the command", { skip: !support.hasPerfetto }, async (t) => {
  const ui = await support.startPerfetto();
  const { page, server } = await view(t, JOB, { ui });
  await type(page, "From", "205ms");
  await type(page, "To", "0.3s");
  await rowOf(page, "main").hover();
  await rowOf(page, "main").getByText("only").click();
  const expected = 1 + 10 + 9; // the run; the frames from 200 ms and the draws from 211 ms
  assert.equal((await spansByCommand(page)).length, expected);

  const [tab] = await Promise.all([page.waitForEvent("popup"), page.click("#open")]);
  await tab.waitForURL(`${ui.origin}/**`, { waitUntil: "commit" }); // the blank tab refuses scripts
  await tab.waitForFunction("window.globals?.state?.engine?.ready", null, { timeout: 120000 });
  const slices = await tab.evaluate(`[...globals.engines.values()][0]
    .query("select count(*) as n from slice").then((rows) => rows.firstRow({ n: 0 }).n)`);
  assert.equal(slices, expected);
  // Perfetto keeps its window to within a microsecond.
  const origin = BigInt(EPOCH_US) * 1000n;
  await tab.waitForFunction(`{
    const { start, end } = globals.timeline.visibleWindow.toTimeSpan();
    [start - ${origin}n - 205000000n, end - ${origin}n - 300000000n].every((off) => off ** 2n < 1e6)
  }`);
  assert.match(await textOf(page, "#handover"), /Opened/);
  const token = new URL(server.address).pathname.slice(1, -1);
  const seen = [...ui.requests, tab.url(), await tab.evaluate("document.referrer")];
  assert.deepEqual(
    seen.filter((text) => text.includes(token)),
    [],
  );
});

test("a download is valid, and is what the command gives", async (t) => {
  const { page } = await view(t, JOB, { words: ["--exclude-name", "draw"] });
  assert.match(await textOf(page, "#facts"), /^1 s · 158 events · 2 processes · 4 threads/);
  await type(page, "From", "500ms");
  await type(page, "Least duration", "6ms");
  await rowOf(page, "ab").getByRole("checkbox").uncheck();
  await page.selectOption("#suffix", ".json.gz");
  const file = await download(page);
  assert.equal(fs.readFileSync(file).readUInt16BE(), 0x1f8b);
  assert.match(shell(`tracekit validate '${file}'`), /: passed/);
  assert.equal(spansIn(file).length, 1 + 50 + 1); // the run, the frames, and the tag
  assert.deepEqual(await spansByCommand(page), spansIn(file));

  await page.selectOption("#suffix", ".fxt");
  const bytes = fs.statSync(await download(page)).size;
  assert.match(
    await textOf(page, "#size"),
    new RegExp(`^${Number((bytes / 1000).toPrecision(3))} kB`),
  );
  assert.equal(await textOf(page, "#fit"), "Perfetto can hold it.");
});

test("names are text on the page, and in the command", async (t) => {
  const { page } = await view(t, JOB);
  for (const part of ["#rows", "#top", "#longest", "#flame", "#categories", "#findings"])
    assert.ok((await textOf(page, part)).includes(TAG), part);
  assert.equal(await page.locator("main img").count(), 0);
  assert.equal(await page.title(), `${FILE} – tracekit`);

  await page.click("#no-categories");
  await page.getByLabel("it's $(odd)").check();
  assert.doesNotMatch(await textOf(page, "#command"), /\p{Cc}/u);
  assert.deepEqual(
    (await spansByCommand(page)).map(({ name }) => name),
    [TAG],
  );
  await page.click("#all-categories");
  await rowOf(page, TAG).getByRole("checkbox").press("Enter");
  assert.deepEqual(
    (await spansByCommand(page)).map(({ name }) => name),
    [TAG],
  );
});

test("the figures follow the window, which the address keeps", async (t) => {
  const { page } = await view(t, JOB);
  const plot = await rowOf(page, "loader").locator(".plot").boundingBox();
  await page.mouse.move(plot.x + 0.1 * plot.width, plot.y + 5);
  await page.mouse.down();
  await page.mouse.move(plot.x + 0.2 * plot.width, plot.y + 5);
  await page.mouse.up();
  assert.ok(Math.abs(parseFloat(await page.inputValue("#start")) - 100) < 3);
  assert.ok(Math.abs(parseFloat(await page.inputValue("#end")) - 200) < 3);

  await type(page, "From", "104ms");
  await type(page, "To", "124ms");
  const top = [
    ["frame", "12 ms", "16 ms", "3"],
    ["draw", "4 ms", "4 ms", "2"],
    ["read", "5 ms", "5 ms", "2"],
    ["run", "4 ms", "20 ms", "1"],
  ];
  assert.deepEqual((await tableOf(page, "#top")).sort(), top.sort());
  await page.reload();
  assert.deepEqual((await tableOf(page, "#top")).sort(), top);
  await page.getByRole("button", { name: "16 ms (64%), self 12 ms: frame" }).click();
  assert.deepEqual(await page.locator("#flame button").allTextContents(), [
    "All threads",
    "run",
    "frame",
    "draw",
  ]);

  // The loader is busy for the first twentieth and the last fifth.
  const painted = await rowOf(page, "loader")
    .locator("canvas")
    .evaluate((canvas) => {
      const alphaAt = (share) =>
        canvas.getContext("2d").getImageData(share * canvas.width, 8, 1, 1).data[3];
      return [0.045, 0.055, 0.795, 0.81].map((share) => alphaAt(share) > 0);
    });
  assert.deepEqual(painted, [true, false, false, true]);

  assert.deepEqual((await tableOf(page, "#longest"))[0], [
    "frame",
    "game · main",
    "110 ms",
    "8 ms",
  ]);
  await page.locator("#longest tbody tr").first().click();
  assert.match(await textOf(page, "#command"), /--start 1700000000.11s --end 1700000000.118s/);
  await page.goBack();
  assert.equal(await page.inputValue("#end"), "124ms");
  await page.locator("#map").press("-");
  assert.equal(await page.inputValue("#start"), "94ms");
  await type(page, "To", "12");
  assert.match(await textOf(page, "#typo"), /unit/);
});

test("it says what to do when something is in the way", async (t) => {
  const { page, server } = await view(t, JOB);
  const [tab] = await Promise.all([page.waitForEvent("popup"), page.click("#open")]);
  await tab.waitForURL(`${deadSite.origin}/`);
  await tab.close();
  await shows(page, "#handover", "Download works without it");

  await page.evaluate("window.open = () => null");
  await page.click("#open");
  await shows(page, "#handover", "Allow pop-ups");

  await type(page, "Least duration", "2s");
  assert.equal(await textOf(page, "#size"), "Nothing is selected");
  assert.ok(await page.isDisabled("#open"));

  await server.stop();
  await type(page, "Least duration", "");
  await page.locator("#gone").waitFor();
});

test("a thousand ranks, by keyboard in a narrow window", async (t) => {
  const ranks = Array.from({ length: 1000 }, (_, rank) => [
    named("process", rank, 1, `rank ${rank}`),
    span(rank, 1, "step", "cpu", rank, 10),
    span(rank, 2, "kernel", "gpu", rank + 1, 5),
  ]);
  const { page } = await view(t, ranks.flat(), { viewport: { width: 360, height: 700 } });
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 360);
  assert.ok((await page.locator("canvas").count()) < 50);
  await page.locator("#find-thread").focus();
  for (const key of ["Tab", "End", "ArrowUp", "ArrowRight", "ArrowDown", "ArrowDown", "Enter"])
    await page.keyboard.press(key);
  assert.match(await textOf(page, "#command"), / --thread 998:2 /);
  await page.keyboard.press("Tab");
  assert.equal(await page.evaluate("document.activeElement.id"), "open");
});

test("Perfetto gets a format that hides no part of the trace", async (t) => {
  const line = "app-1 [000] .... 1.000000: sched_wakeup: comm=app pid=1 prio=1 target_cpu=0\n";
  const formatOf = (page) => textOf(page, "#piece > .head > .status");
  let { page } = await view(t, { traceEvents: JOB, systemTraceEvents: line });
  assert.equal(await formatOf(page), "as .json");
  const choices = await page.locator("#suffix option").allTextContents();
  assert.deepEqual(choices, [...new Set(choices)]);

  // Neither the format of the file nor that of the first input tells.
  fs.writeFileSync(path.join(folder, "system.pftrace"), SCHED_SWITCH);
  shell("tracekit convert system.pftrace system.fxt");
  for (const inputs of [["system.fxt"], [FILE, "system.pftrace"]]) {
    ({ page } = await view(t, JOB, { inputs }));
    assert.equal(await formatOf(page), "as .pftrace");
    assert.match(await textOf(page, "#command"), /\.pftrace$/);
  }
});

test("a damaged one of several inputs is named", async (t) => {
  const text = JSON.stringify({ traceEvents: JOB.slice(4, 5) });
  fs.writeFileSync(path.join(folder, "cut.json"), text.slice(0, -2));
  const { page } = await view(t, JOB.slice(4, 5), { inputs: [FILE, "cut.json"] });
  assert.equal(await textOf(page, "#verdict"), "1 error");
  assert.match(await textOf(page, "#findings li"), /cut short.* in cut\.json/);
});

test("a tick takes no other thread or category, and the keyboard keeps its place", async (t) => {
  const { page } = await view(t, [
    named("process", 1, 1, "rank 10"),
    named("process", 2, 1, "rank 9"),
    { ph: "M", name: "process_labels", pid: 2, args: { labels: "GPU 0" } },
    named("thread", 2, 1, "1:pool"),
    span(1, 1, "first", "a\n", 0, 10),
    span(2, 1, "second", "ab", 0, 10),
  ]);
  const names = async () => (await spansByCommand(page)).map(({ name }) => name);
  const rows = await page.locator("#rows .name").allTextContents();
  assert.deepEqual(rows, ["rank 9", "GPU 0", "rank 10"]);
  await rowOf(page, "rank 10").getByRole("checkbox").press("Enter");
  assert.deepEqual(await names(), ["first"]);
  await page.check("#all-threads");
  await page.getByLabel("a\ufffd").uncheck();
  assert.deepEqual(await names(), ["second"]);

  await page.getByRole("button", { name: "Total", exact: true }).press("Enter");
  assert.equal(await textOf(page, ":focus"), "Total");
  await page.locator("#flame button").first().press("+");
  assert.equal(await textOf(page, ":focus"), "All threads");
});

test("a stray event at time 0 costs no other its place", async (t) => {
  const instant = (ts) => ({ ph: "i", name: "mark", pid: 1, tid: 1, ts });
  const short = { ...span(1, 1, "short", "", 0, 0), ts: EPOCH_US + 2001, dur: 3 };
  const { page } = await view(t, [instant(0), short, instant(EPOCH_US + 3000)]);
  await type(page, "From", "1s");
  assert.match(await textOf(page, "#size"), /, 2 events$/);
  await page.locator("#longest tbody tr").click();
  assert.equal((await tableOf(page, "#top"))[0][2], "3 µs");
});

test("a single event, and none", async (t) => {
  let { page } = await view(t, [{ ph: "i", name: "once", ts: 5, pid: 1, tid: 1 }]);
  assert.match(await textOf(page, "#size"), /, 1 event$/);
  assert.equal(await page.locator("#rows .row").count(), 1);
  assert.ok(await page.isEnabled("#open"));
  ({ page } = await view(t, []));
  assert.match(await textOf(page, "#activity .status"), /No event/);
  assert.ok(await page.isDisabled("#open"));
});
