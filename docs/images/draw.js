// Draws the pictures of docs/lessons.md and docs/show.md from the lessons' own pages.
import { join } from "node:path";
import { show } from "../../tests/pages/show/view.js";
import { emptyFolder, launch, top } from "../../tests/pages/support.js";

/** The lesson, the line to go to, and the picture's name where that is not the lesson's. */
const PICTURES = [
  ["01-frames", 17],
  ["02-assignment", 19],
  ["03-nesting", 14],
  ["04-boxing", 7],
  ["05-avoiding-boxes", 12],
  ["06-arrays", 18],
  ["07-closures-and-iterators", 21],
  ["08-override-and-new", 14],
  ["10-collection", 13, "10-collection-before"],
  ["10-collection", 14],
  ["11-threads", 14],
  ["12-async", 8],
];

await using browser = await launch();
const folder = emptyFolder("pictures");
const image = (name) => join(top, "docs/images", name);
const open = (lesson, visit, context) => show(browser, folder, join(top, "examples", `${lesson}.cs`), visit, context);

for (const [lesson, line, name = lesson] of PICTURES) {
  await open(lesson, async (view) => {
    await view.line(line);
    const [download] = await Promise.all([view.page.waitForEvent("download"), view.press("s")]);
    await download.saveAs(image(`${name}.svg`));
  });
}
await open(
  "09-layout",
  async (view) => {
    await view.line(7);
    await view.click(".card.box .title");
    await view.page.screenshot({ path: image("09-layout.png") });
  },
  { viewport: { width: 1280, height: 680 } },
);
await open(
  "05-avoiding-boxes",
  async (view) => {
    await view.line(11);
    await view.page.screenshot({ path: image("page.png") });
  },
  { viewport: { width: 1360, height: 720 } },
);
