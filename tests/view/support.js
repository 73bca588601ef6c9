// Starts the command, a browser and a copy of the Perfetto UI, all on free ports of 127.0.0.1.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BUILD = path.resolve(process.env.TRACEKIT_BUILD_DIR ?? path.join(ROOT, "build"));
const SHARED = process.env.TRACEKIT_SHARED_DIR ?? path.join(ROOT, "../shared");

/** The browser may reach only these. The Perfetto UI would probe port 9001, and a Google host. */
const origins = new Set();

export function launchBrowser() {
  const executablePath = (process.env.PATH ?? "")
    .split(path.delimiter)
    .map((folder) => path.join(folder, "chromium"))
    .find((file) => fs.existsSync(file));
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? executablePath,
    args: ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
}

export async function newContext(browser, options) {
  const context = await browser.newContext({ serviceWorkers: "block", ...options });
  await context.route(
    (url) => !origins.has(url.origin),
    (route) => route.abort(),
  );
  return context;
}

/** `stop` ends it as Ctrl-C does, and gives its exit status. */
export async function startView(words, cwd) {
  const server = spawn(path.join(BUILD, "tracekit"), ["view", "-q", "--no-browser", ...words], {
    cwd,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(server, "exit");
  const stop = async () => {
    server.kill("SIGINT");
    return (await ended)[0];
  };
  for await (const address of readline.createInterface(server.stdout)) {
    origins.add(new URL(address).origin);
    return { address, stop, pid: server.pid };
  }
  throw new Error(`tracekit view ${words.join(" ")} has printed no address`);
}

/** `requests` has the address and headers of each. */
export async function startSite(answer) {
  const requests = [];
  const server = http.createServer((request, response) => {
    requests.push(JSON.stringify([request.url, request.headers]));
    answer(new URL(request.url, "http://127.0.0.1").pathname, response);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  origins.add(origin);
  return { origin, requests };
}

export const hasPerfetto = fs.existsSync(path.join(SHARED, "tools/perfetto-sql"));

export function startPerfetto() {
  const home = process.env.PERFETTO_HOME ?? path.join(os.homedir(), ".cache/perfetto-engine");
  const find = () => execFileSync("find", [home, "-name", "web_dist"], { encoding: "utf8" }).trim();
  if (!fs.existsSync(home) || !find()) {
    // Its first call installs the UI with the engine.
    const words = ["-Q", "select 1", path.join(ROOT, "testdata/game.json")];
    execFileSync(path.join(SHARED, "tools/perfetto-sql"), words);
  }
  const folder = find().split("\n")[0];
  const types = {
    html: "text/html",
    js: "text/javascript",
    css: "text/css",
    wasm: "application/wasm",
  };
  return startSite((name, response) => {
    const file = path.join(folder, name === "/" ? "index.html" : name);
    fs.readFile(file, (error, data) => {
      const type = types[file.split(".").at(-1)] ?? "application/octet-stream";
      response.writeHead(error ? 404 : 200, { "Content-Type": type }).end(data);
    });
  });
}

/** Waits until no panel is waiting, and returns the page. */
export async function settled(page) {
  await page.locator("#facts:not(:empty)").waitFor();
  await page.locator("[aria-busy=true]").first().waitFor({ state: "detached" });
  return page;
}
