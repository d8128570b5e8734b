// The page of `vitro show`: its controls, large and odd programs, and runs that end badly.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { View, show } from "./show/view.js";
import { emptyFolder, environment, launch, top, vitro, vitroPath, withPage } from "./support.js";

const browser = await launch();
const folder = emptyFolder("show");
after(() => browser.close());

const program = (name) => join(top, "tests/pages/show", `${name}.cs`);
const frames = join(top, "examples/01-frames.cs");

test("keys, buttons, the slider, lines and the URL move between steps", () =>
  show(
    browser,
    folder,
    frames,
    async (view) => {
      const { page } = view;
      const place = ({ line, frames }) => [line, frames.length];
      assert.deepEqual(place(await view.read()), [9, 2]);
      assert.deepEqual(place(await view.press("o")), [4, 1]);
      assert.deepEqual(place(await view.press("ArrowDown")), [5, 1]);
      assert.deepEqual(place(await view.press("ArrowUp", "ArrowRight")), [16, 2]);
      assert.deepEqual(place(await view.press("Shift+O")), [4, 1]);
      assert.deepEqual(place(await view.click("text=← Back")), [12, 2]);
      assert.deepEqual(place(await view.click('[data-line="17"]')), [17, 4]);
      assert.deepEqual(place(await view.press("l", "3", "Enter")), [3, 1]);
      await page.locator("input[type=range]").fill("5");
      assert.equal(new URL(page.url()).hash, "#step=5");
      assert.equal((await view.read()).line, 11);
    },
    { hash: "#step=3" },
  ));

test("the theme follows the system, and can be switched", () =>
  show(
    browser,
    folder,
    frames,
    async ({ page }) => {
      const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      assert.equal(await paper(), "rgb(21, 24, 29)");
      await page.keyboard.press("t");
      assert.equal(await paper(), "rgb(255, 255, 255)");
    },
    { colorScheme: "dark" },
  ));

test("a hoisted local has no value until it is assigned, even to zero", () =>
  show(browser, folder, program("hoisted"), async (view) => {
    const rowsAt = async (line, title) => (await view.line(line)).objects.find(({ name }) => name.includes(title)).rows;
    assert.deepEqual(await rowsAt(2, "closure"), { early: "0", late: "?", byLambda: "?" });
    assert.equal((await view.press("ArrowRight")).sentence, "#1.late is now 0.");
    assert.equal((await rowsAt(7, "iterator")).first, "?");
    const paused = await rowsAt(8, "iterator");
    assert.deepEqual([paused.first, paused.i, paused["pair.Item2"]], ["0", "?", "?"]);
    assert.equal((await rowsAt(10, "state machine")).after, "?");
    assert.equal((await rowsAt(2, "closure")).late, "?");
  }));

test("a picture made of the elements of another is as if drawn afresh, and keeps the focus on its object", () =>
  show(browser, folder, join(top, "examples/10-collection.cs"), async (view) => {
    const { page } = view;
    const drawn = () =>
      page.evaluate(() =>
        [...document.querySelectorAll(".memory svg, .memory svg *")].map((element) => [
          element.tagName,
          element.textContent,
          Object.fromEntries([...element.attributes].map(({ name, value }) => [name, value])),
        ]),
      );
    for (const keys of [["End"], ["ArrowLeft", "ArrowLeft"], ["Home", "ArrowRight"]]) {
      await view.press(...keys);
      const reused = await drawn();
      await page.reload();
      assert.deepEqual(reused, await drawn());
    }
    await view.line(13);
    const focused = () => page.evaluate(() => document.activeElement.dataset.selects);
    await page.locator(".card:not(.orphan)[data-selects]").last().focus();
    const before = await focused();
    await view.press("ArrowRight");
    assert.equal(await focused(), before);
  }));

test("a union boxes its case, delegates combine, and an extension property has its own name", () =>
  show(browser, folder, program("unions"), async (view) => {
    assert.match((await view.line(2)).sentence, /^Boxed: the Circle { Radius = 2 } was copied to a new 24-byte/);
    const { frames, cards } = await view.line(17);
    assert.equal(frames[1].name, "Sizes.Size.get");
    assert.equal(frames[1].rows["shape.Value"], "→ boxed Circle #1");
    const called = Object.values(cards[frames[0].rows.both.slice("→ ".length)].rows);
    assert.deepEqual(
      called.map((link) => cards[link.slice("→ ".length)].rows.Method),
      ["Hello", "Hello", "lambda in Program.Main"],
    );
    assert.ok((await view.page.locator(".source .keyword").allTextContents()).includes("union"));
    await view.assertTidy();
  }));

test("a tree of 50 nodes is drawn whole, each child to the right of its parent", () =>
  show(browser, folder, program("tree"), async (view) => {
    const early = await view.press("ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown");
    const { objects, cards } = await view.line(5);
    assert.equal(objects.length, 50);
    assert.equal(cards["Node #1"].place, early.cards["Node #1"].place);
    const left = (card) => Number(/\d+/.exec(card.place)[0]);
    for (const node of objects)
      for (const link of [node.rows.Left, node.rows.Right].filter((link) => link !== "null"))
        assert.ok(left(cards[link.slice(2)]) > left(node));
    await view.assertTidy();
  }));

test("cycles and long chains", () =>
  show(browser, folder, program("cycles"), async (view) => {
    const { cards } = await view.line(15);
    assert.deepEqual(cards["Link #4"].rows, { Value: "3", Next: "→ Link #1", Previous: "→ Link #3" });
    assert.equal(cards["Link #5"].rows.Next, "→ Link #5");
    await view.assertTidy();
  }));

test("a suspended method that only a timer holds is not garbage", () =>
  show(browser, folder, program("awaits"), async (view) => {
    const forgotten = (await view.line(7)).objects.find((card) => card.name.includes("ForgottenAsync"));
    assert.match(forgotten.remark, /^held /);
    assert.equal(forgotten.rows.patience, "7");
    await view.assertTidy();
  }));

test("odd text stays text, in UTF-16 with CRLF, and what is large folds", async () => {
  const source = join(folder, "<b>ölçü<script> 한글.cs");
  writeFileSync(source, `\ufeff${readFileSync(program("odd"), "utf8").replaceAll("\n", "\r\n")}`, "utf16le");
  await show(browser, folder, source, async (view) => {
    const { page } = view;
    const markup = "</script><img src=x onerror=alert(1)>";
    let picture = await view.line(7);
    assert.equal(await page.title(), "<b>ölçü<script> 한글.cs");
    assert.equal(await page.locator(".source mark").textContent(), "Console.WriteLine(markup + Down(30));");
    const { sıcaklık, 온도, 温度 } = picture.frames[0].rows;
    assert.deepEqual([sıcaklık, 온도, 温度], ["21", "22", "23"]);
    assert.ok(picture.cards["string #1"].rows[""].startsWith('"</script><img'));
    assert.equal(picture.cards["int[1000] #3"].rows["[700]"], "7");
    assert.deepEqual(picture.cards["int[1000] #3"].notes, ["… 692 more", "… 299 more"]);
    await view.assertTidy();

    await page.locator(".note[data-opens]").first().focus();
    assert.equal((await view.press("Enter")).cards["int[1000] #3"].notes[0], "… 652 more");
    const [download] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("s")]);
    await download.saveAs(join(folder, "step.svg"));
    picture = await view.line(12);
    assert.deepEqual([picture.frames.length, picture.folds], [9, ["… 23 more frames"]]);
    assert.equal((await view.press("End")).output, `${markup}30\n`);
    assert.equal(await page.locator("img, b").count(), 0);
  });
  await withPage(browser, join(folder, "step.svg"), async (page) => {
    assert.ok((await page.locator("text").allTextContents()).includes("int 온도"));
    assert.equal(
      await page.locator("text", { hasText: "Program.Main" }).last().getAttribute("fill"),
      "rgb(23, 89, 194)",
    );
  });
});

/** In the browser: the checksum that changes.cs prints, from the recording, at each step that is about to print it. */
async function recordedChecksums(line) {
  const { pointOf, seek, steps } = await import("#viewer/show/timeline.js");
  const { fieldOf, things } = await import("#viewer/show/data.js");
  const statics = things.find((thing) => thing.shape?.kind === "statics");
  return steps.flatMap((step, number) => {
    if (pointOf(step)?.line !== line || step.kind !== "line") return [];
    seek(number);
    const [cells, numbers, wides] = ["cells", "numbers", "wides"].map(
      (name) => things[fieldOf(step.frame, name)].values,
    );
    const terms = cells.map((id, index) => (things[id].values[0] + numbers[index]) * (index + 1));
    return [...terms, ...wides.filter((_, index) => index % 7 === 6)].reduce(
      (sum, term) => sum + term,
      fieldOf(step.frame, "local") + statics.values[0],
    );
  });
}

for (const options of [[], ["--gc-stress", "200", "--verify-heap"]]) {
  test(`every kind of store is recorded at its own step ${options.join(" ")}`, () =>
    show(
      browser,
      folder,
      program("changes"),
      async ({ page }, { stdout }) => {
        const line =
          readFileSync(program("changes"), "utf8")
            .split("\n")
            .findIndex((line) => line.includes("WriteLine")) + 1;
        assert.deepEqual(await page.evaluate(recordedChecksums, line), stdout.trim().split("\n").map(Number));
      },
      { options },
    ));
}

test("--from starts with the frames as they are, and --steps stops while the program goes on", () =>
  show(
    browser,
    folder,
    frames,
    async (view, { stdout, stderr }) => {
      const first = await view.read();
      assert.deepEqual(
        first.frames.map((frame) => frame.rows),
        [{ side: "3", area: "9", product: "?" }, { n: "3" }, { n: "2" }, { n: "1" }],
      );
      assert.equal((await view.press("End")).step, 3);
      assert.equal(stdout, "9 6\n");
      for (const text of [stderr, await view.page.locator(".notice").textContent()])
        assert.match(text, /Recording stopped after 3 steps.*The program went on/);
    },
    { options: ["--from", "01-frames.cs:17", "--steps", "3"] },
  ));

test("without a PDB, steps are instructions", () => {
  const assembly = join(folder, "bare.dll");
  writeFileSync(join(folder, "bare.cs"), "object box = args.Length + 42; System.Console.WriteLine(box);");
  execFileSync(join(top, "scripts/csc"), [
    "-shared",
    "-keepalive:20",
    "-debug-",
    "-optimize-",
    `-out:${assembly}`,
    join(folder, "bare.cs"),
  ]);
  return show(browser, folder, assembly, async (view, { stderr }) => {
    for (const text of [stderr, await view.page.locator(".notice").textContent()])
      assert.match(text, /bare\.dll has no PDB/);
    await view.press(...Array(5).fill("ArrowRight"));
    assert.match(await view.page.locator(".cil .current").textContent(), /box/);
    assert.match((await view.press("ArrowRight")).sentence, /^Boxed: the int 42/);
    assert.match((await view.press("ArrowRight")).frames[0].rows["local 0"], /^→ boxed int/);
  });
});

function lastSteps(file) {
  return withPage(browser, file, async (page) => [
    await new View(page).press("End"),
    await new View(page).press("ArrowLeft"),
  ]);
}

function end(ending, status) {
  const file = join(folder, `${ending}.html`);
  vitro(["show", "-o", file, program("endings")], { status, env: { ...environment, ENDING: ending } });
  return lastSteps(file);
}

test("a program that throws leaves its page", async () => {
  const [last, before] = await end("throw", "SIGABRT");
  assert.match(last.sentence, /nothing caught the exception/);
  assert.match(before.sentence, /^Cast failed: the object is of type List<int>, which neither is.*string/);
});

test("a program that exits leaves its page", async () => {
  const [last] = await end("exit", 9);
  assert.deepEqual([last.sentence, last.frames[0].rows.marker], ["The program ended with status 9.", "5"]);
});

test("a program that overflows its stack leaves its page", async () => {
  const [last] = await end("overflow", "SIGABRT");
  assert.match(last.folds[0], /more frames/);
});

test("a program that is interrupted leaves its page", async () => {
  const file = join(folder, "wait.html");
  const child = spawn(vitroPath, ["show", "-o", file, program("endings")], {
    env: { ...environment, ENDING: "wait" },
    timeout: 60_000,
  });
  await once(child.stdout, "data");
  child.kill("SIGINT");
  assert.deepEqual(await once(child, "exit"), [null, "SIGINT"]);
  const [last] = await lastSteps(file);
  assert.match(last.sentence, /interrupted here/);
  assert.equal(last.frames[0].rows.marker, "5");
});
