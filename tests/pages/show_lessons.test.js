// Steps through each lesson, and checks that the picture shows what docs/lessons.md says it does.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { show } from "./show/view.js";
import { emptyFolder, launch, top } from "./support.js";

const browser = await launch();
const folder = emptyFolder("lessons");
after(() => browser.close());

function lesson(name, output, visit) {
  test(name, () =>
    show(browser, folder, join(top, "examples", `${name}.cs`), async (view, { stdout }) => {
      assert.equal(stdout, output);
      await visit(view);
      await view.assertSteady();
      const end = await view.read();
      assert.equal(end.output, output);
      assert.equal(end.sentence, "The program ended with status 0.");
    }),
  );
}

const rowsOf = (cards) => cards.map((card) => card.rows);

lesson("01-frames", "9 6\n", async (view) => {
  assert.deepEqual(rowsOf((await view.read()).frames), [{ side: "?", area: "?", product: "?" }]);
  let picture = await view.line(9);
  assert.equal(picture.sentence, "Frame pushed for Square: side is 3.");
  assert.match(picture.sentences, /first call, so it was compiled/);
  picture = await view.line(11);
  assert.deepEqual(rowsOf(picture.frames), [
    { side: "3", area: "?", product: "?" },
    { side: "0", result: "9" },
  ]);
  assert.deepEqual(picture.frames[1].changed, ["side"]);
  assert.equal((await view.press("ArrowRight")).sentence, "Square is about to return 9.");
  assert.equal((await view.press("ArrowRight")).sentence, "Frame popped for Square.");
  picture = await view.line(17);
  assert.deepEqual(
    picture.frames.map((frame) => frame.rows.n),
    [undefined, "3", "2", "1"],
  );
  assert.doesNotMatch((await view.press("ArrowLeft")).sentences, /compiled/);
});

lesson("02-assignment", "101 2 102\n", async (view) => {
  assert.equal((await view.line(4)).sentence, "Struct copied: second has its own copy of first, all 8 bytes of it.");
  assert.equal((await view.line(8)).sentence, "Reference copied: right now refers to the same PointObject as left.");
  let picture = await view.line(10);
  const shared = "→ PointObject #1";
  assert.deepEqual(picture.frames[0].rows, {
    "first.X": "1",
    "first.Y": "1",
    "second.X": "2",
    "second.Y": "1",
    left: shared,
    right: shared,
  });
  assert.deepEqual(picture.cards["PointObject #1"].changed, ["X"]);
  assert.equal((await view.line(19)).frames[1].rows.p, "→ Program.Main first");
  picture = await view.line(15);
  assert.equal(picture.frames[0].rows.right, "null");
  assert.equal(picture.cards["PointObject #2"].remark, "unreachable");
});

lesson("03-nesting", "4 8\n", async (view) => {
  const { cards } = await view.line(14);
  assert.deepEqual(cards["Window #1"].rows, { "Bounds.Width": "8", "Bounds.Height": "3", Title: "→ string #2" });
  assert.deepEqual(cards["string #2"].rows, { "": '"Notes"' });
  assert.deepEqual(cards.Window.rows, { "Largest.Width": "8", "Largest.Height": "3" });
  assert.equal(cards["Program.Main"].rows["copy.Owner"], "→ Window #1");
});

lesson("04-boxing", "7 42 42\n", async (view) => {
  let picture = await view.line(4);
  assert.equal(picture.sentence, "Boxed: the int 42 was copied to a new 24-byte object, #1.");
  assert.match(picture.cards["boxed int #1"].facts, /^24 B · gen 0/);
  await view.press("ArrowLeft", "c");
  assert.match(await view.page.locator(".cil mark.box").textContent(), /^box .*System\.Int32/);
  picture = await view.line(7);
  assert.deepEqual(rowsOf(picture.objects), [{ value: "42" }]);
  assert.match(await view.page.locator(".cil mark.unbox").textContent(), /^unbox\.any/);
  assert.match((await view.line(11)).sentence, /^Unboxed: the int was copied out/);
  picture = await view.press("ArrowRight");
  assert.equal(
    picture.sentence,
    "Cast failed: the box holds int, and a box unboxes only as its own type, not as long.",
  );
  assert.equal(picture.frames[0].rows.wrong, "?");
});

lesson("05-avoiding-boxes", "1 5\n", async (view) => {
  assert.equal((await view.line(22)).frames[1].rows.this, "→ boxed Counter #1 Count");
  assert.equal((await view.line(15)).frames[1].rows.item, "→ Program.Main counter");
  const { cards } = await view.line(13);
  assert.deepEqual(cards["ArrayList #2"].rows, { "[0]": "→ boxed int #3", "[1]": "→ boxed int #4" });
  assert.deepEqual(cards["List<int> #6"].rows, { "[0]": "1", "[1]": "2" });
  assert.deepEqual(cards["Dictionary<string, int> #8"].rows, { '["Ada"]': "36" });
  const opened = await view.click('[data-title="List<int>"] .open');
  assert.deepEqual(opened.cards["List<int> #6"].rows, { _items: "→ int[4] #7", _size: "2", _version: "2" });
  assert.deepEqual(Object.values(opened.cards["int[4] #7"].rows), ["1", "2", "0", "0"]);
  await view.assertTidy();
  await view.click('[data-title="List<int>"] .open');
});

lesson("06-arrays", "10 21 30 41\n", async (view) => {
  const { cards, frames } = await view.line(18);
  assert.deepEqual(Object.values(cards["int[4] #1"].rows), ["10", "21", "30", "41"]);
  assert.equal(frames[0].rows.last, "→ int[4] #1 [3]");
  assert.equal(frames[0].rows["middle.start"], "→ int[4] #1 [1] [2]");
  assert.equal(cards["Point[2] #2"].rows["[1].X"], "5");
  assert.deepEqual(cards["Person[2] #3"].rows, { "[0]": "→ Person #4", "[1]": "null" });
  assert.equal(frames[0].rows["(stack memory).[1]"], "9");
});

lesson("07-closures-and-iterators", "1\n4\n", async (view) => {
  const { cards, frames } = await view.line(21);
  assert.deepEqual(cards["Func<int> #2"].rows, {
    Method: "lambda in Make.Counter",
    Target: "→ closure of Make.Counter #1",
  });
  assert.deepEqual(cards["closure of Make.Counter #1"].rows, { count: "2" });
  assert.deepEqual(frames[1].rows, { "(iterator)": "→ iterator of Make.Squares #3" });
  const paused = await view.line(8);
  assert.equal(paused.frames.length, 1);
  assert.deepEqual(paused.cards["iterator of Make.Squares #3"].rows, {
    "(state)": "1",
    "(current)": "1",
    limit: "2",
    i: "1",
  });
});

lesson("08-override-and-new", "woof animal dog\n", async (view) => {
  await view.line(5);
  for (const [line, method] of [
    [20, "Dog.Sound"],
    [14, "Animal.Name"],
    [21, "Dog.Name"],
  ]) {
    const { frames } = await view.line(line);
    assert.deepEqual([frames[1].name, frames[1].rows.this], [method, "→ Dog #1"]);
  }
});

lesson("09-layout", "24 16\n", async (view) => {
  await view.line(7);
  const partsOf = async (title) => {
    await view.click(`[data-title="${title}"] .title`);
    return view.page
      .locator(".part")
      .evaluateAll((parts) => parts.map((part) => `${part.title} ${part.firstChild.children.length}`));
  };
  const head = ["header 8", "type pointer 8"];
  assert.deepEqual(await partsOf("boxed Loose"), [...head, "A 1", "padding 7", "B 8", "C 1", "padding 7"]);
  assert.deepEqual(await partsOf("Sorted"), [...head, "B 8", "A 1", "C 1", "padding 6"]);
  assert.equal(await view.page.locator('.part[title="B"] .hex').textContent(), "0200000000000000");
});

lesson("10-collection", "5\n", async (view) => {
  const before = await view.line(13);
  assert.deepEqual(
    before.objects.filter((card) => card.kinds.includes("orphan")).map((card) => card.name),
    ["Cell #2", "Cell #3"],
  );
  let picture = await view.press("ArrowRight");
  assert.equal(picture.sentence, "A generation 0 collection freed 2 objects (64 bytes), and moved 2 survivors.");
  assert.deepEqual(picture.bars.before, ["#1", "#2", "#3", "#4"]);
  assert.deepEqual(picture.bars.after.toSorted(), ["#1", "#4"]);
  assert.match(picture.cards["Cell #4"].facts, /gen 1/);
  assert.notEqual(picture.cards["Cell #4"].facts.slice(-6), before.cards["Cell #4"].facts.slice(-6));
  assert.equal(picture.frames[0].rows.inside, "→ Cell #4 Value");
  picture = await view.line(18);
  assert.match(picture.sentences, /freed nothing.*Cell #1 is unreachable, but stays/);
  assert.deepEqual(
    (await view.line(19)).objects.map((card) => card.name),
    ["Cell #4"],
  );
});

lesson("11-threads", "11\n", async (view) => {
  const { headings, frames, folds } = await view.line(14);
  assert.deepEqual(
    headings.map((heading) => heading.replace(/\d+/, "N")),
    ["Heap", "Stack of thread N", "Stack of thread N"],
  );
  assert.deepEqual(
    frames.map((frame) => frame.name),
    ["Program.Main", "Work", "Add"],
  );
  assert.deepEqual([frames[0].rows.tally, frames[2].rows.tally], ["→ Tally #1", "→ Tally #1"]);
  assert.match(folds[0], /^Thread\./);
});

lesson("12-async", "506\n", async (view) => {
  const machine = "state machine of Program.BrewAsync #3";
  const waiting = await view.line(8);
  assert.equal(waiting.frames.length, 1);
  assert.deepEqual(waiting.cards[machine].rows, {
    "(state)": "0",
    boiled: "→ Task<int> #2",
    cups: "2",
    leaves: "6",
    amount: "?",
  });
  assert.equal(waiting.cards["Task<int> #2"].rows["(status)"], "pending");
  const resumed = await view.line(16);
  assert.deepEqual(resumed.frames[1].rows, { "(state machine)": `→ ${machine}` });
  assert.equal(resumed.cards[machine].rows.amount, "250");
});
