import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { compile, dotnetPath, emptyFolder, top, vitro } from "./support.js";

const folder = emptyFolder("boxes");
const source = join(top, "tests/boxes/sites.cs");
const sites = compile(folder, "sites", source, "-target:library");
const boxes = (...args) => JSON.parse(vitro(["boxes", "--format", "json", ...args]).stdout);
const linesOf = (file) => readFileSync(file, "utf8").split("\n");
const lineWith = (file, text) => linesOf(file).findIndex((line) => line.includes(text)) + 1;

function write(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

function describe(site) {
  const isSometimes = site.certainty === "sometimes" && site.kind === "box";
  const words = [
    isSometimes && "sometimes",
    site.in_callee && "callee",
    site.in_loop && "loop",
    site.on_throw_path && "throw",
  ];
  return [`${site.line}: ${site.code} '${site.type}'`, ...words.filter(Boolean)].join(" ");
}

const expected = linesOf(source).flatMap((line, index) =>
  (line.match(/\/\/ (BOX.*)/)?.[1].split("; ") ?? []).map((finding) => `${index + 1}: ${finding}`),
);

function assertSame(actual, wanted) {
  const missing = wanted.filter((finding) => !actual.includes(finding));
  assert.deepEqual(
    { missing, extra: actual.filter((finding) => !wanted.includes(finding)) },
    { missing: [], extra: [] },
  );
}

test("each line has the findings that its comment names", () => {
  assertSame(boxes("--all", sites).sites.map(describe), expected);
});

test("a debug build has the same findings", () => {
  const debug = compile(folder, "debug", source, "-target:library", "-optimize-");
  assertSame(boxes("--all", debug).sites.map(describe), expected);
});

test("removed boxes and throw paths are hidden, and counted", () => {
  const { sites: shown, summary } = boxes(sites);
  assertSame(
    shown.map(describe),
    expected.filter((finding) => !/BOX13| throw/.test(finding)),
  );
  assert.equal(summary.unoptimized, expected.filter((finding) => finding.includes("BOX13")).length);
  assert.equal(summary.on_throw_paths, expected.filter((finding) => finding.includes(" throw")).length);
  assert.match(
    vitro(["boxes", sites]).stdout,
    new RegExp(`Hidden: ${summary.unoptimized} that optimised .NET removes, 3 on throw`),
  );
});

test("bugs rank first, and then loops", () => {
  const tiers = boxes(sites).sites.map((site) => (site.kind !== "box" ? 0 : site.in_loop ? 1 : 2));
  assert.deepEqual(tiers, tiers.toSorted());
  assert.deepEqual([...new Set(tiers)], [0, 1, 2]);
});

test("text is in the compiler's form, with a cause and a fix that name the types", () => {
  const lines = vitro(["boxes", sites], { cwd: top }).stdout.split("\n");
  const warnings = lines.slice(0, lines.indexOf(""));
  for (const line of warnings)
    assert.match(line, /^tests\/boxes\/sites\.cs\(\d+,\d+\): warning BOX\d\d: \S.*\. \S.*[.\]]$/);
  const at = (text) => warnings.find((line) => line.includes(`(${lineWith(source, text)},`));
  assert.match(at("bool Key("), /inside Dictionary<Plain, int>\.ContainsKey.*implement IEquatable<Plain>/);
  assert.match(at("string Inherited("), /Override ToString in Plain\./);
  assert.match(at("void Untyped("), /Use the generic List<int>/);
  assert.match(at("void Keep<T>("), /also (int|Guid)\]/);
  assert.match(at("return (long)box; //"), /InvalidCastException.*\(long\)\(int\)value/);
  assert.match(at("void OnReadonly("), /defensive copy of the readonly field 'frozen'/);
});

test("without a PDB, the same places are given by method", () => {
  const bare = compile(folder, "bare", source, "-target:library", "-debug-");
  const keys = (file) => [...new Set(boxes(file).sites.map((site) => `${site.method} ${site.type} ${site.kind}`))];
  assertSame(keys(bare), keys(sites));
  assert.equal(boxes(bare).sites[0].file, null);
  assert.match(vitro(["boxes", bare]).stdout, /bare\.dll: warning BOX06: In Conversions\.Inherited at IL_0008: /);
});

test("of the allocation cases, just those marked are certain to box in their own code", () => {
  const cases = join(top, "tests/allocations/cases.cs");
  const found = boxes(compile(folder, "cases", cases)).sites;
  const isCase = (site) => site.method.startsWith("Cases.");
  const marked = linesOf(cases).flatMap((line, index) => (line.endsWith("// box") ? [index + 1] : []));
  assertSame(
    found.filter((site) => isCase(site) && !site.in_callee).map((site) => site.line),
    marked,
  );
  const inCallees = found.filter((site) => isCase(site) && site.in_callee).map((site) => site.method);
  assertSame(inCallees, ["Cases.KeyWithoutEquatable", "Cases.ForeachOverInterface", "Cases.RecordHoldingPlainStruct"]);
});

test("every box that a profile sees in a benchmark's own code is listed, and --profile ranks by the counts", () => {
  const program = compile(folder, "inventory", join(top, "benchmarks/memory/boxed_inventory.cs"));
  const saved = join(folder, "profile.json");
  vitro(["profile", "-o", saved, program]);
  const counted = JSON.parse(readFileSync(saved, "utf8")).sites.filter((site) => site.kind === "box" && site.line);
  const listed = boxes("--profile", saved, program).sites;
  const own = counted.filter((site) => !site.library);
  assert.ok(own.length > 3);
  for (const { line, type, count } of own)
    assert.ok(
      listed.some((site) => site.line === line && site.type === type && site.measured >= count),
      `${line}: ${type}`,
    );
  const counts = listed.map((site) => site.measured);
  assert.deepEqual(
    counts,
    counts.toSorted((one, other) => other - one),
  );
  assert.match(vitro(["boxes", "--profile", saved, sites]).stderr, /the profile counts no box at any of these places/);
  assert.match(vitro(["boxes", "--profile", source, sites], { status: 2 }).stderr, /^vitro: .*sites\.cs/);
});

test("an enumerator that a library boxes is listed where a profile counts one", () => {
  const queries = join(top, "tests/boxes/queries.cs");
  const program = compile(folder, "queries", queries);
  const saved = join(folder, "queries.json");
  vitro(["profile", "-o", saved, program]);
  const linesWithBoxes = ({ sites }) =>
    new Set(sites.filter(({ type }) => /^(List|HashSet)<int>.Enumerator$/.test(type)).map(({ line }) => line));
  const [counted, listed] = [JSON.parse(readFileSync(saved, "utf8")), boxes(program)].map(linesWithBoxes);
  const marked = (word) => new Set(linesOf(queries).flatMap((line, index) => (line.endsWith(word) ? [index + 1] : [])));
  assert.ok(counted.size > 70);
  assert.deepEqual(counted.difference(listed), marked("// missed"));
  assert.deepEqual(listed.difference(counted), marked("// extra"));
});

test("SARIF has a result for each site, with its rule and an escaped, relative path", () => {
  const odd = write("größe #1.cs", "public class C { public object Box(int number) => new { number }.number; }");
  vitro(["boxes", "-o", "out.sarif", compile(folder, "odd", odd, "-target:library")], { cwd: folder });
  const { version, runs } = JSON.parse(readFileSync(join(folder, "out.sarif"), "utf8"));
  assert.equal(version, "2.1.0");
  const [{ results, tool, originalUriBaseIds }] = runs;
  assert.equal(results.length, 1);
  assert.equal(tool.driver.rules[results[0].ruleIndex].id, results[0].ruleId);
  const { artifactLocation, region } = results[0].locations[0].physicalLocation;
  assert.equal(artifactLocation.uri, "gr%C3%B6%C3%9Fe%20%231.cs");
  assert.equal(
    readFileSync(new URL(artifactLocation.uri, originalUriBaseIds[artifactLocation.uriBaseId].uri), "utf8").length > 0,
    true,
  );
  assert.deepEqual(region, { startLine: 1, startColumn: 51 });
});

test("nothing runs, and generic code that nests without end is read to a limit", () => {
  const text = `using System.Runtime.CompilerServices;
    Start.Nest(1);
    static class Start {
      static Start() => System.Console.Write("RAN");
      [ModuleInitializer] internal static void Module() => System.Console.Write("RAN");
      public static object Nest<T>(T value) => Nest((value, value)) ?? Nest(new T[0]) ?? Nest<(T, int)?>(null) ?? value;
    }`;
  const { stdout } = vitro(["boxes", compile(folder, "nest", write("nest.cs", text))]);
  assert.match(stdout, /nest\.cs\(6,\d+\): warning BOX10/);
  assert.doesNotMatch(stdout, /RAN/);
});

test("a missing dependency is named, the rest is reported, and -r finds it", () => {
  const elsewhere = emptyFolder("boxes-elsewhere");
  const library = compile(
    elsewhere,
    "Absent",
    write("absent.cs", "public struct Far { public int X; } public class Base {}"),
    "-target:library",
  );
  const text = `public class User {
      public object Alone(int number) => number;
      public object Mixed(Far far, long number) => far.X > 0 ? number : null;
      public object Needs(Far far) => far;
    }
    public class Derived : Base { public object Box(char letter) => letter; }
    public struct Free { public byte A; public long B; }
    public struct Bound { public Far Far; }`;
  const user = compile(folder, "user", write("user.cs", text), "-target:library", `-reference:${library}`);
  const types = (...args) => boxes(user, ...args).sites.map((site) => site.type);
  assert.deepEqual(types(), ["int", "long"]);
  assert.deepEqual(boxes(user).missing, ["Absent"]);
  assert.deepEqual(types("-r", elsewhere), ["int", "long", "Far", "char"]);
  assert.deepEqual(types("-r", library), ["int", "long", "Far", "char"]);
  for (const [command, kept] of [
    ["boxes", /BOX01/],
    ["layout", /struct Free/],
    ["il", /box +\[System.Runtime\]System.Char +\/\/ <-- box/],
  ]) {
    const { stdout, stderr } = vitro([command, user]);
    assert.match(stderr, /the assembly 'Absent' was not found/);
    assert.match(stdout, kept);
  }
  assert.match(vitro(["layout", user, "Bound"], { status: 2 }).stderr, /'Absent' was not found/);
  rmSync(elsewhere, { recursive: true });
});

test("the whole of CoreLib is read without a gap", () => {
  const { summary } = boxes(join(dotnetPath("framework"), "System.Private.CoreLib.dll"));
  assert.ok(summary.sites > 100 && summary.methods > 30_000);
  assert.deepEqual([summary.types_left_out, summary.methods_read_in_part], [0, 0]);
});

test("what cannot be read is refused", () => {
  const refusal = (...args) => vitro(["boxes", ...args], { status: 2 }).stderr;
  assert.match(refusal(write("text.dll", "text")), /is not a \.NET assembly/);
  assert.match(refusal(join(dotnetPath("references"), "System.Linq.dll")), /is a reference assembly/);
  assert.match(refusal(sites, "extra"), /name one PROGRAM/);
  assert.match(refusal("-o", "x.html", sites), /writes text, sarif or json/);
  assert.match(refusal("-r", "nowhere.dll", sites), /nowhere\.dll/);
});
