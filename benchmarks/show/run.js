// Measures `vitro show`: recording 100,000 steps, drawing them in Chromium, and running up to a last line with --at.
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { emptyFolder, launch, top, vitro, withPage } from "../../tests/pages/support.js";

const STEPS = 100_000;
const RUNS = Number(process.env.RUNS ?? 3);
const folder = emptyFolder("benchmark");

/** The median, after a run that fills the caches. */
function milliseconds(args) {
  const times = Array.from({ length: RUNS + 1 }, () => {
    const start = performance.now();
    vitro(args);
    return performance.now() - start;
  });
  return times.slice(1).sort((a, b) => a - b)[Math.floor(RUNS / 2)];
}

/** In the browser: the time of each of 100 jumps across the run and of the step after it, up to the end of layout. */
function drawSteps(count) {
  const slider = document.querySelector("input[type=range]");
  const times = [];
  for (let jump = 0; jump < 100; jump++) {
    for (const step of [0, 1]) {
      const start = performance.now();
      slider.value = 1 + ((jump * 61_803) % (count - 1)) + step;
      slider.dispatchEvent(new Event("input"));
      document.querySelector(".picture").getBoundingClientRect();
      times.push(performance.now() - start);
    }
  }
  return times.sort((a, b) => a - b);
}

function printRow(name, ...cells) {
  console.log(name.padEnd(16) + cells.map((cell) => (cell.toFixed?.(1) ?? cell).padStart(12)).join(""));
}

await using browser = await launch();
printRow("show", "record ms", "page MB", "open ms", "step ms", "worst ms", "--at ms", "run ms");
for (const name of ["accounts", "words", "tree"]) {
  const [source, page] = [join(top, "benchmarks/show/programs", `${name}.cs`), join(folder, `${name}.html`)];
  const recording = milliseconds(["show", "--steps", String(STEPS), "-o", page, source]);
  const [opening, times] = await withPage(browser, page, async (tab) => [
    await tab.evaluate(() => performance.getEntriesByType("navigation")[0].domContentLoadedEventEnd),
    await tab.evaluate(drawSteps, STEPS),
  ]);
  const last =
    readFileSync(source, "utf8")
      .split("\n")
      .findIndex((line) => line.startsWith("Console.WriteLine")) + 1;
  const waiting = milliseconds(["show", "--at", `${name}.cs:${last}`, source]);
  const megabytes = statSync(page).size / 1e6;
  printRow(name, recording, megabytes, opening, times[times.length / 2], times.at(-1), waiting, milliseconds([source]));
}
