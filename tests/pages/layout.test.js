import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { compile, dotnetPath, emptyFolder, launch, top, vitro, withPage } from "./support.js";

const folder = emptyFolder("layout");
const types = compile(folder, "types", join(top, "tests/layout/types.cs"), "-target:library");
const oracle = compile(folder, "oracle", join(top, "tests/layout/oracle.cs"));
const layouts = (...args) => JSON.parse(vitro(["layout", "--format", "json", ...args]).stdout).types;
const refusal = (...args) => vitro(["layout", ...args], { status: 2 }).stderr;

function write(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

const library = (name, text) => compile(folder, name, write(`${name}.cs`, text), "-target:library");
write(
  "oracle.runtimeconfig.json",
  '{"runtimeOptions":{"framework":{"name":"Microsoft.NETCore.App","version":"11.0.0"}}}',
);

/** CoreCLR's lines, "Name Size Field=Offset...", as arrays. */
function measure(assembly) {
  const output = execFileSync(join(dotnetPath("root"), "dotnet"), [oracle, assembly], { encoding: "utf8" });
  return output
    .trimEnd()
    .split("\n")
    .map((line) => line.split(" "));
}

function assertAccounted(type) {
  if (type.fields.some((field) => field.overlaps)) return;
  const covered = type.fields.reduce((sum, field) => sum + field.size, 0);
  assert.equal(type.header + covered + type.padding, type.size, type.name);
}

function assertMatchesOracle(path, name = path) {
  const ours = new Map(layouts(path).map((type) => [type.name, type]));
  const lines = measure(name);
  assert.ok(lines.length > 10);
  for (const [typeName, size, ...offsets] of lines) {
    const type = ours.get(typeName);
    const own = type?.fields.filter((field) => !field.inherited).map((field) => `${field.name}=${field.offset}`);
    assert.deepEqual([typeName, type?.size, own?.sort()], [typeName, Number(size), offsets.sort()]);
    assertAccounted(type);
  }
  return [...ours.values()];
}

test("awkward types are as on CoreCLR", () => assertMatchesOracle(types));

for (const name of [
  "Private.CoreLib",
  "Collections.Immutable",
  "Linq.Expressions",
  "Net.Http",
  "Private.Xml",
  "Text.Json",
])
  test(`System.${name} is as on CoreCLR`, () => {
    assertMatchesOracle(join(dotnetPath("framework"), `System.${name}.dll`), `System.${name}`);
  });

function randomTypes(seed) {
  const below = (limit) => Math.floor(((seed = (seed * 48271) % 0x7fffffff) / 0x7fffffff) * limit);
  const pick = (items) => items[below(items.length)];
  const plain = [
    "byte",
    "bool",
    "short",
    "int",
    "long",
    "double",
    "Guid",
    "Int128",
    "short?",
    "(byte, long)",
    "string",
  ];
  return Array.from({ length: 150 }, (_, index) => {
    const earlier = (remainder) => `T${3 * below(Math.floor(index / 3)) + remainder}`;
    const fieldType = () => (index > 3 && !below(5) ? earlier(0) : pick(plain));
    const isClass = index % 3 === 2;
    const isDerived = isClass && index > 3 && below(2);
    const kind = pick(["Sequential", "Sequential", "Auto"]);
    const layout = `[StructLayout(LayoutKind.${kind}, Pack = ${pick([0, 0, 1, 2, 4])})]`;
    return {
      name: `T${index}`,
      head: `${isClass ? "" : layout} ${isClass ? "class" : "struct"} NAME ${isDerived ? `: ${earlier(2)}` : ""}`,
      fields: new Map(Array.from({ length: below(7) }, (_, field) => [`F${field}`, fieldType()])),
    };
  });
}

test("random types are as on CoreCLR, and so are the smaller orders suggested for them", (context) => {
  const seed = Number(process.env.SEED ?? 1);
  context.diagnostic(`SEED=${seed}`);
  const declare = ({ head, fields }, name, order = [...fields.keys()]) =>
    `${head.replace("NAME", name)} { ${order.map((field) => `${fields.get(field)} ${field};`).join(" ")} }\n`;
  const random = randomTypes(seed + 12345);
  const declarations = random.map((type) => declare(type, type.name));
  const text = `using System; using System.Runtime.InteropServices;\n${declarations.join("")}`;
  const improvable = assertMatchesOracle(library("random", text)).filter((type) => type.smaller_order);
  assert.ok(improvable.length > 5);
  const reordered = improvable.map(({ name, smaller_order }) =>
    declare(
      random.find((type) => type.name === name),
      `Better${name}`,
      smaller_order.fields,
    ),
  );
  const sizes = new Map(
    measure(library("reordered", text + reordered.join(""))).map(([name, size]) => [name, Number(size)]),
  );
  for (const { name, size, smaller_order } of improvable) {
    assert.equal(sizes.get(`Better${name}`), smaller_order.size, name);
    assert.ok(smaller_order.size < size);
  }
});

test("a type is found by its name in C#", () => {
  const cases = [
    ["Dictionary<string,int>", "Dictionary<string, int>", 80],
    ["System.Collections.Generic.Dictionary<string, int>.Entry", "Dictionary<string, int>.Entry", 24],
    ["(byte,long)", "(byte, long)", 16],
    ["(int a, int b, int c, int d, int e, int f, int g, byte h)", "(int, int, int, int, int, int, int, byte)", 32],
    ["double?", "double?", 16],
    ["Span<ByteThenInt>", "Span<ByteThenInt>", 16],
    ["int[,][]", "int[,][]", 40],
    ["LinkedListNode<long>", "LinkedListNode<long>", 48],
    ["List`1[System.Int32]", "List<int>", 32],
    ["List<int>+Enumerator", "List<int>.Enumerator", 24],
  ];
  const found = layouts(types, ...cases.map(([name]) => name));
  assert.deepEqual(
    found.map((type) => [type.label, type.size]),
    cases.map(([, label, size]) => [label, size]),
  );
  assert.match(
    found[0].name,
    /^System\.Collections\.Generic\.Dictionary`2\[\[System\.String, System\.Private\.CoreLib/,
  );
});

test("an unknown, ambiguous or ill-formed name is explained, and the others are still shown", () => {
  assert.match(refusal(types, "HoldAuto"), /no type 'HoldAuto'; the nearest is HoldsAuto/);
  assert.match(refusal(types, "Dictionary<int>"), /Dictionary<TKey, TValue>/);
  assert.match(refusal(types, "List<>"), /depends on its type arguments/);
  assert.match(refusal(types, "List<int"), /'>' should follow/);
  assert.match(refusal(types, "Nullable<string>"), /violates the constraint/);
  assert.match(refusal(types, "List<".repeat(5000)), /nested 64 deep at most/);
  assert.match(vitro(["layout", types, "Nothing", "Empty"], { status: 2 }).stdout, /struct Empty: 1 byte/);
  const twins = library("twins", "namespace A { class Größe { int x; } } namespace B { struct Größe { int x; } }");
  assert.match(refusal(twins, "Größe"), /could be [AB]\.Größe or [AB]\.Größe/);
  assert.equal(layouts(twins, "B.Größe")[0].size, 4);
});

test("the table has the header, inherited fields, nested structs, padding, overlaps and cache lines", () => {
  const table = (name) => vitro(["layout", types, name]).stdout.replace(/\s+/g, " ");
  assert.match(
    table("FillsTheGap"),
    /-16 8 \(header\).* -8 8 \(type pointer\).* 0 8 A long from Base .* 12 4 \(padding\) 16 8 C object/,
  );
  assert.match(
    table("HoldsAuto"),
    /8 8 B DateTime 8 8 _dateData ulong .*Sequential layout.*Boxed: 40 bytes. In an array: 24 bytes each/,
  );
  assert.match(table("HoldsAuto"), /16 bytes, 8 fewer, with the fields in this order: B, A, C\./);
  assert.match(table("WithReference"), /Auto layout, because it holds references/);
  assert.match(table("Explicit"), /0 4 B int overlaps 2 2 A short overlaps/);
  assert.match(table("Dictionary<int,int>"), /cache line 2, from offset 48/);
  assert.match(table("HoldsSpan"), /^ref struct HoldsSpan: 32 bytes.*C ref int.*cannot be boxed/);
  assert.match(table("ThreePacked"), /0 36 Item PackedByTwo\[3\]/);
  assert.match(table("HoldsPointers"), /24 6 D short\[3\]/);
});

test("with no type, text ranks by wasted bytes; a source file needs no Main", () => {
  const source = write(
    "plain.cs",
    "struct Tight { long a; }\nstruct Loose { byte a; long b; byte c; }\nclass Some { int a; }",
  );
  const rows = vitro(["layout", source]).stdout.split("\n").slice(1, 4);
  assert.deepEqual(
    rows.map((row) => row.trim().replace(/ +/g, " ")),
    ["14 24 16 struct Loose", "4 24 class Some", "0 8 struct Tight"],
  );
});

test("structs that nest into millions of fields are drawn in part", () => {
  const nest = Array.from({ length: 24 }, (_, depth) => `struct N${depth + 1} { N${depth} a, b; }`);
  const assembly = library("nest", `struct N0 { short a; byte b; } ${nest.join(" ")}`);
  assert.equal(layouts(assembly, "N24")[0].nested_padding, 2 ** 24);
  assert.ok(vitro(["layout", assembly, "N24"]).stdout.length < 1_000_000);
});

test("the page draws each byte where it lies", async () => {
  const file = join(folder, "types.html");
  vitro(["layout", "-o", file, types, "FillsTheGap", "Explicit", "Dictionary<int,int>", "HoldsSpan"]);
  await using browser = await launch();
  await withPage(browser, file, async (page) => {
    const bounds = (title) => page.locator(`.piece[title*="${title}"]`).boundingBox();
    const [a, b, d, c] = await Promise.all(["long A", "byte B", "short D", "object C"].map(bounds));
    assert.deepEqual([b.x, c.x, d.y], [a.x, a.x, b.y]);
    assert.deepEqual(
      [b, d].map(({ width }) => Math.round((8 * width) / a.width)),
      [1, 2],
    );
    assert.equal(await page.locator(".piece.inherited").count(), 2);
    await page.locator(".piece.padding").hover();
    assert.match(await page.locator("tr.pointed").innerText(), /12\s+4\s+padding/);

    await page.getByRole("link", { name: /^Explicit/ }).click();
    const [over, under] = await Promise.all(["int B", "short A"].map(bounds));
    assert.ok(under.y > over.y && under.x > over.x && under.x < over.x + over.width);
    await page.getByRole("link", { name: /^Dictionary<int, int>/ }).click();
    assert.equal(await page.locator(".cache-line").innerText(), "cache line 2");
    await page.getByRole("searchbox").fill("span");
    await page.getByRole("link").click();
    await page.getByText("B._length").waitFor();
  });
});
