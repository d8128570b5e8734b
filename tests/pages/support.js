// What the page tests share: running vitro, and opening what it wrote in Chromium, offline.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const top = join(import.meta.dirname, "../..");
export const vitroPath = join(top, "build/vitro");

// Compiled sources are kept between runs, and no browser opens on a desktop.
export const environment = {
  ...process.env,
  XDG_CACHE_HOME: join(top, "build/page-cache"),
  DISPLAY: "",
  WAYLAND_DISPLAY: "",
};

/** An empty folder, build/pages/NAME, which stays there to be looked at. */
export function emptyFolder(name) {
  const folder = join(top, "build/pages", name);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  return folder;
}

/** Returns {status, stdout, stderr}. Fails unless the status is `status`. */
export function vitro(args, { status = 0, ...options } = {}) {
  const result = spawnSync(vitroPath, args, {
    encoding: "utf8",
    timeout: 120_000,
    maxBuffer: 1 << 28,
    env: environment,
    ...options,
  });
  assert.equal(result.status ?? result.signal, status, `vitro ${args.join(" ")}\n${result.stderr}`);
  return result;
}

/** `part` is one that scripts/dotnet-path knows. */
export function dotnetPath(part) {
  return execFileSync(join(top, "scripts/dotnet-path"), [part], { encoding: "utf8" }).trim();
}

/** Makes FOLDER/NAME.dll without vitro, and returns its path. */
export function compile(folder, name, source, ...options) {
  const assembly = join(folder, `${name}.dll`);
  const args = ["-shared", "-keepalive:20", "-warn:0", `-out:${assembly}`, ...options, source];
  execFileSync(join(top, "scripts/csc"), args, { stdio: ["ignore", "inherit", "inherit"] });
  return assembly;
}

export function launch() {
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
}

/** Calls `visit(page)` on the file. Fails if the page throws, logs an error or asks the network for anything. */
export async function withPage(browser, file, visit, { hash = "", ...options } = {}) {
  await using context = await browser.newContext({ viewport: { width: 1440, height: 900 }, offline: true, ...options });
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => /^(file|data|blob):/.test(request.url()) || faults.push(request.url()));
  await page.goto(pathToFileURL(file).href + hash);
  assert.deepEqual(faults, []);
  const result = await visit(page);
  assert.deepEqual(faults, []);
  return result;
}
