// The profile's page: a bar of choices, and one view at a time.
import { counted, grouped, html, pageData, themeButton } from "#viewer/common/dom.js";
import { flameView } from "#viewer/profile/flame.js";
import { heapView } from "#viewer/profile/heap.js";
import { linesView } from "#viewer/profile/lines.js";
import { fileName, keyOf, size } from "#viewer/profile/model.js";
import { copiesView, typesView } from "#viewer/profile/tables.js";

/** @typedef {import("#viewer/profile/model.js").View} View */

/** @type {Pick<View, "profile" | "sources">} */
const { profile, sources } = pageData();

/** @type {Map<string, {title: string, draw: (view: View) => HTMLElement}>} */
const tabs = new Map([
  ["lines", { title: "Lines", draw: linesView }],
  ["flame", { title: "Flame graph", draw: flameView }],
  ["types", { title: "Types", draw: typesView }],
  ["heap", { title: "Heap", draw: heapView }],
]);
if (profile.copies) tabs.set("copies", { title: "Copies", draw: copiesView });

const MEASURES = {
  bytes: "Bytes",
  count: "Objects",
  survived_bytes: "Bytes survived",
  alive_bytes: "Bytes at the peak",
};

/** @type {View} */
const view = { profile, sources, measure: "bytes", includes: () => true, selected: "", showLine };
const main = html("main");

function currentTab() {
  return tabs.has(location.hash.slice(1)) ? location.hash.slice(1) : "lines";
}

/** Drawing anew keeps the reader's place: the focus, and how far the ranking is scrolled. */
function draw() {
  const focused = document.activeElement?.id ?? "";
  const scrolled = document.getElementById("ranking")?.scrollTop ?? 0;
  main.replaceChildren(tabs.get(currentTab())?.draw(view) ?? "");
  for (const name of tabs.keys())
    document.getElementById(`tab-${name}`)?.setAttribute("aria-pressed", String(name === currentTab()));
  document.getElementById("ranking")?.scrollTo(0, scrolled);
  document.getElementById(focused)?.focus({ preventScroll: true });
  const row = main.querySelector(".row.selected");
  row?.scrollIntoView({ block: "start" });
}

/** @param {string} name */
function showTab(name) {
  if (name !== currentTab()) history.pushState(null, "", `#${name}`);
  draw();
}

/** @param {import("#viewer/profile/model.js").Place} place */
function showLine(place) {
  view.selected = keyOf(place);
  showTab("lines");
}

/**
 * @param {string} label
 * @param {[string, string][]} options
 * @param {(value: any) => unknown} choose
 */
function chooser(label, options, choose) {
  const elements = options.map(([value, text]) => html("option", { value }, text));
  const select = html("select", { "aria-label": label }, elements);
  select.addEventListener("change", () => {
    choose(select.value);
    draw();
  });
  return select;
}

function saveJson() {
  const href = URL.createObjectURL(new Blob([JSON.stringify(profile, null, 1)], { type: "application/json" }));
  html("a", { href, download: "profile.json" }).click();
}

function bar() {
  const kinds = [...new Set(profile.types.map((type) => type.kind))].sort();
  return html(
    "header",
    { class: "bar" },
    html("h1", { title: profile.program }, fileName(profile.program)),
    [...tabs].map(([name, { title }]) => html("button", { id: `tab-${name}`, onclick: () => showTab(name) }, title)),
    html("span", { class: "spacer" }),
    chooser("Measure", Object.entries(MEASURES), (measure) => (view.measure = measure)),
    chooser(
      "Kind",
      ["", ...kinds].map((kind) => [kind, kind ? `Only ${kind}` : "All kinds"]),
      (kind) => (view.includes = (item) => !kind || item.kind === kind),
    ),
    html("button", { title: "For vitro diff", onclick: saveJson }, "Save JSON"),
    themeButton(),
  );
}

function totals() {
  const { total } = profile;
  const fact = (/** @type {number} */ bytes, /** @type {string} */ text) =>
    html("span", {}, html("b", {}, size(bytes)), ` ${text}`);
  return html(
    "p",
    { id: "totals" },
    fact(total.bytes, `in ${counted(total.count, "object")}`),
    fact(total.box_bytes, `in ${counted(total.boxes, "box", "boxes")}`),
    fact(total.survived_bytes, "survived a collection"),
    fact(total.alive_bytes, "alive at the peak"),
  );
}

function notices() {
  const budgets = profile.budgets.map(({ method, unit, limit, used, verdict }) => {
    const outcome = verdict === "kept" || verdict === "broken" ? `${verdict}, at ${grouped(used)}` : "not tested";
    return { verdict, text: `The budget of ${grouped(limit)} ${unit} for ${method} was ${outcome}.` };
  });
  const all = [...profile.notes.map((text) => ({ verdict: "", text })), ...budgets];
  return all.map(({ verdict, text }) => html("p", { class: `notice ${verdict}` }, text));
}

document.body.append(bar(), totals(), ...notices(), main);
addEventListener("popstate", draw);
draw();
