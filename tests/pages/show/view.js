// Recording a program, and reading what its page draws.
import assert from "node:assert/strict";
import { basename, join } from "node:path";
import { vitro, withPage } from "../support.js";

/** In the browser. A card's rows are named by their paths, and hold a cell's text or "→ TITLE #N [what it covers]". */
function readPicture() {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const text = (selector, root = document) => root.querySelector(selector)?.textContent ?? "";
  const nameOf = (card) => card.dataset.title + (card.dataset.selects ? ` ${text(".corner", card)}` : "");
  const arrows = all(".arrow");
  function readCell(card, row) {
    const cell = row.querySelector(".cell")?.getBoundingClientRect();
    const arrow = arrows.find((arrow) => {
      const dot = arrow.querySelector("circle").getBoundingClientRect();
      return arrow.dataset.from === card.dataset.id && dot.top > cell?.top && dot.bottom < cell.bottom;
    });
    if (!arrow) return text(".content", row) || row.textContent;
    return `→ ${nameOf(document.querySelector(`.card[data-id="${arrow.dataset.to}"]`))} ${arrow.dataset.covers}`.trim();
  }
  function pathOf(row) {
    const outer = row.parentElement.closest(".row");
    return (outer ? `${pathOf(outer)}.` : "") + row.dataset.name;
  }
  const cards = all(".card").map((card) => ({
    name: nameOf(card),
    kinds: [...card.classList],
    facts: text(".facts", card),
    remark: text(".remark", card),
    place: card.getAttribute("transform"),
    rows: Object.fromEntries(all(".row:not(.group, .note)", card).map((row) => [pathOf(row), readCell(card, row)])),
    notes: all(".note", card).map((note) => note.textContent),
    changed: all(".row.changed", card).map(pathOf),
  }));
  return {
    step: document.querySelector("input[type=range]").valueAsNumber,
    line: Number(text(".source .current .number")),
    sentence: text(".sentence p"),
    sentences: text(".sentence"),
    output: text(".output"),
    headings: all(".heading").map((heading) => heading.textContent),
    folds: all(".fold, .more").map((fold) => fold.textContent),
    frames: cards.filter((card) => card.kinds.includes("frame")),
    objects: cards.filter((card) => card.facts),
    cards: Object.fromEntries(cards.map((card) => [card.name, card])),
    bars: Object.fromEntries(
      all("[data-bar]").map((bar) => [bar.dataset.bar, all(".piece text", bar).map((label) => label.textContent)]),
    ),
  };
}

/** In the browser: the texts that an arrow runs over, that leave their card, or that overlap another card's. */
function findCollisions() {
  const boxOf = (element) => element.getBoundingClientRect();
  const texts = [...document.querySelectorAll(".picture text")].map((text) => ({ text, box: boxOf(text) }));
  const faults = new Set();
  for (const line of document.querySelectorAll(".arrow .line")) {
    const matrix = line.getScreenCTM();
    for (let along = 0, length = line.getTotalLength(); along < length; along += 9) {
      const { x, y } = line.getPointAtLength(along).matrixTransform(matrix);
      const hit = texts.find(({ box }) => x > box.left && x < box.right && y > box.top + 2 && y < box.bottom - 2);
      if (hit) faults.add(`an arrow crosses ${hit.text.textContent}`);
    }
  }
  const bodies = [...document.querySelectorAll(".card .body")].map((body) => ({ body, box: boxOf(body) }));
  for (const { text, box } of texts.filter(({ text }) => text.closest(".card") && !text.matches(".remark"))) {
    const under = bodies.filter(
      (card) =>
        card.box.left < box.right &&
        box.left < card.box.right &&
        card.box.top < box.bottom &&
        box.top < card.box.bottom,
    );
    if (under.length !== 1 || box.left < under[0].box.left || box.right > under[0].box.right)
      faults.add(`${text.textContent} is not within one card`);
  }
  return [...faults];
}

export class View {
  constructor(page) {
    this.page = page;
  }

  read() {
    return this.page.evaluate(readPicture);
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
    return this.read();
  }

  /** Goes to the next time that the line is about to run. */
  async line(number) {
    await this.page.locator(`.source [data-line="${number}"]`).dispatchEvent("click");
    return this.read();
  }

  async click(selector) {
    await this.page.locator(selector).first().click();
    return this.read();
  }

  async assertTidy() {
    assert.deepEqual(await this.page.evaluate(findCollisions), []);
  }

  /** Steps from the start to the end: no text may be crossed, and no object may change its place. */
  async assertSteady() {
    const places = new Map();
    for (let [picture, last] = [await this.press("Home"), 0]; picture.step > last;) {
      await this.assertTidy();
      for (const { name, place } of picture.objects) {
        assert.equal(place, places.get(name) ?? place, `${name} moved at step ${picture.step}`);
        places.set(name, place);
      }
      [last, picture] = [picture.step, await this.press("ArrowRight")];
    }
  }
}

/** Records the program into the folder, and calls `visit(view, result of vitro)` on its page. */
export function show(browser, folder, program, visit, { options = [], status = 0, ...context } = {}) {
  const file = join(folder, `${basename(program)}.html`);
  const result = vitro(["show", "-o", file, ...options, program], { status });
  return withPage(browser, file, (page) => visit(new View(page), result), context);
}
