import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { emptyFolder, launch, top, vitro, withPage } from "./support.js";

const folder = emptyFolder("profile");
const orders = join(folder, "orders.html");
const saved = join(top, "tests/profile/format-1.json");
let browser;

before(async () => {
  vitro(["profile", "--copies", "--max-boxes", "PriceOf=0", "-o", orders, join(top, "examples/orders.cs")], {
    status: 3,
  });
  browser = await launch();
});
after(() => browser.close());

const selectedSource = (page) => page.locator(".row.selected code").innerText();
const button = (page, name) => page.getByRole("button", { name, exact: true });

test("the source is annotated, and a line tells its cause and fix", () =>
  withPage(browser, orders, async (page) => {
    assert.match(await selectedSource(page), /order\.Split/);
    assert.match(await page.locator(".notice.broken").innerText(), /PriceOf was broken, at 600,000/);
    await page.getByLabel("Kind").selectOption("box");
    await page.getByLabel("Measure").selectOption("count");
    assert.match(await page.locator("#ranking button").first().innerText(), /600,000\s+orders.cs:44/);
    await page.getByLabel("Details of orders.cs:44").click();
    assert.match(await selectedSource(page), /prices\.TryGetValue/);
    assert.match(await page.locator(".site.box").innerText(), /600,000 objects[^]*Fix: .*IEquatable<Size>/);
    await page.screenshot({ path: join(folder, "lines.png") });
  }));

test("the flame graph has widths in proportion, zooms, and leads to the line", () =>
  withPage(browser, orders, async (page) => {
    await button(page, "Flame graph").click();
    const width = async (name) => (await button(page, name).boundingBox()).width;
    const total = await page.evaluate(() => JSON.parse(document.getElementById("data").textContent).profile.total);
    assert.ok(Math.abs((await width("Orders.PriceOf")) / (await width("All")) - 14_400_000 / total.bytes) < 0.005);
    await page.screenshot({ path: join(folder, "flame.png") });
    await button(page, "Orders.PriceOf").click();
    assert.equal(await width("Orders.PriceOf"), await width("All"));
    await button(page, "box of Size").click();
    assert.match(await selectedSource(page), /prices\.TryGetValue/);
    await page.goBack();
    await button(page, "All").waitFor();
  }));

test("types and copies sort by any column", () =>
  withPage(browser, orders, async (page) => {
    await button(page, "Types").click();
    const column = (number) => page.locator(`tbody td:nth-child(${number})`).allInnerTexts();
    assert.deepEqual((await column(1)).slice(0, 3), ["string", "Size", "string[]"]);
    await page.screenshot({ path: join(folder, "types.png") });
    await button(page, "At the peak").click();
    const alive = (await column(7)).map((text) => Number(text.replaceAll(",", "")));
    assert.deepEqual(alive, alive.toSorted((first, second) => second - first));
    await button(page, "Copies").click();
    assert.ok((await column(3)).includes("argument"));
  }));

test("the heap's chart marks each collection, and roots are named", () =>
  withPage(
    browser,
    orders,
    async (page) => {
      const collections = Number((await page.locator(".legend .collection").innerText()).match(/\d+/)[0]);
      assert.ok(collections > 0);
      assert.equal(await page.locator("#timeline .collection").count(), collections);
      assert.match(await page.locator("#retention li").first().innerText(), /string: [^]*List<string>\._items/);
      await page.screenshot({ path: join(folder, "heap.png") });
    },
    { hash: "#heap", colorScheme: "dark" },
  ));

test("the page gives its profile back for vitro diff", () =>
  withPage(browser, orders, async (page) => {
    const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Save JSON").click()]);
    await download.saveAs(join(folder, "saved.json"));
    assert.match(vitro(["diff", saved, join(folder, "saved.json")]).stdout, /Boxes +600,0\d\d → +600,0\d\d/);
  }));

test("a profile of format 1 opens in every view, and its text stays text", async () => {
  const markup = "</script><img src=x><!--";
  const profile = JSON.parse(readFileSync(saved, "utf8"));
  profile.program = profile.sites[0].source = profile.sites[0].type = profile.frames[0].method = markup;
  writeFileSync(join(folder, "markup.json"), JSON.stringify(profile));
  vitro(["profile", "-o", join(folder, "markup.html"), join(folder, "markup.json")]);
  await withPage(browser, join(folder, "markup.html"), async (page) => {
    assert.equal(await selectedSource(page), markup);
    for (const tab of ["Flame graph", "Types", "Heap", "Copies"]) {
      await button(page, tab).first().click();
      assert.ok((await page.locator("main").innerText()).length > 50);
      assert.equal(await page.locator("img").count(), 0);
    }
  });
});
