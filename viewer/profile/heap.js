// The heap's size and its collections over time, and what kept the peak alive.
import { counted, html, svg } from "#viewer/common/dom.js";
import { size } from "#viewer/profile/model.js";

/** @typedef {import("#viewer/profile/model.js").Sample} Sample */
/** @typedef {import("#viewer/profile/model.js").Profile} Profile */
/** @typedef {(value: number) => number} Scale */

const CHART = { width: 1200, height: 340, left: 70, right: 1170, top: 20, bottom: 290 };
const MOST_TICKS = 8;

/** @param {number} microseconds */
function duration(microseconds) {
  const [amount, unit] = microseconds < 1e6 ? [microseconds / 1e3, "ms"] : [microseconds / 1e6, "s"];
  return `${Number(amount.toPrecision(3))} ${unit}`;
}

/**
 * Round values up to `end`, for units that are powers of `base`.
 * @param {number} end
 * @param {number} base
 */
function ticks(end, base) {
  const unit = base ** Math.max(0, Math.floor(Math.log(end / MOST_TICKS) / Math.log(base)));
  const step = unit * ([1, 2, 5, 10, 20, 50, 100, 200, 500].find((n) => n * unit * MOST_TICKS >= end) ?? base);
  return Array.from({ length: Math.floor(end / step) + 1 }, (_, index) => index * step);
}

/**
 * @param {Sample} sample
 * @param {Scale} x
 */
function collectionMark(sample, x) {
  const title =
    `${counted(sample.collections, "collection")} up to generation ${sample.generation} at ` +
    `${duration(sample.microseconds)}: ${size(sample.before)} to ${size(sample.after)}, ` +
    `in ${duration(sample.pause_microseconds)}`;
  const place = { x: x(sample.microseconds) - 1, y: CHART.bottom + 3, width: 2 };
  const look = { class: `collection generation-${sample.generation}`, height: 6 + 5 * (sample.generation ?? 0) };
  return svg("rect", { ...place, ...look }, svg("title", {}, title));
}

/** @param {Profile} profile */
function chart({ timeline, total }) {
  const end = Math.max(1, ...timeline.map((sample) => sample.microseconds));
  const largest = Math.max(1, ...timeline.map((sample) => sample.before));
  /** @type {Scale} */
  const x = (time) => CHART.left + (time / end) * (CHART.right - CHART.left);
  /** @type {Scale} */
  const y = (bytes) => CHART.bottom - (bytes / largest) * (CHART.bottom - CHART.top);
  const point = (/** @type {Sample} */ sample, /** @type {number} */ bytes) => `${x(sample.microseconds)},${y(bytes)}`;
  const outline = timeline.map((sample) => `${point(sample, sample.before)} ${point(sample, sample.after)}`);
  // What is alive is known only at these moments, so no line joins them.
  const dots = timeline.map(
    ({ microseconds, alive }) =>
      alive !== null && svg("circle", { class: "alive", cx: x(microseconds), cy: y(alive), r: 2.5 }),
  );
  const peak = { class: "peak", cx: x(total.peak_microseconds), cy: y(total.alive_bytes), r: 5 };
  return svg(
    "svg",
    { id: "timeline", viewBox: `0 0 ${CHART.width} ${CHART.height}`, role: "img", "aria-label": "The heap over time" },
    ticks(largest, 1024).flatMap((bytes) => [
      svg("line", { class: "grid", x1: CHART.left, x2: CHART.right, y1: y(bytes), y2: y(bytes) }),
      svg("text", { x: CHART.left - 8, y: y(bytes) + 4, "text-anchor": "end" }, size(bytes)),
    ]),
    ticks(end, 1000).map((time) =>
      svg("text", { x: x(time), y: CHART.bottom + 38, "text-anchor": "middle" }, duration(time)),
    ),
    svg("polygon", { class: "size", points: `${x(0)},${y(0)} ${outline.join(" ")} ${x(end)},${y(0)}` }),
    dots,
    timeline.filter((sample) => sample.collections > 0).map((sample) => collectionMark(sample, x)),
    svg("circle", peak, svg("title", {}, `The peak: ${size(total.alive_bytes)} alive`)),
  );
}

/**
 * @param {import("#viewer/profile/model.js").TypeRow} type
 * @param {import("#viewer/profile/model.js").Retention} path
 */
function retention(type, path) {
  const links = path.links.flatMap(({ field, type: target, recursive }) => [
    html("span", { class: "muted" }, field && field !== "[]" ? `.${field} → ` : " → "),
    html("code", {}, target, recursive && html("abbr", { title: "These lead to more of their own type" }, "…")),
  ]);
  return html(
    "li",
    { class: `site ${type.kind}` },
    html("h3", {}, html("code", {}, type.type), `: ${size(type.alive_bytes)} in ${counted(type.alive, "object")}`),
    html("p", {}, html("span", { class: "root" }, path.root), links),
  );
}

/** @param {import("#viewer/profile/model.js").View} view */
export function heapView({ profile, includes }) {
  const { total } = profile;
  const types = profile.types.filter(includes).toSorted((first, second) => second.alive_bytes - first.alive_bytes);
  const paths = types.map((type) => type.kept_by && retention(type, type.kept_by));
  const collections = `${counted(total.collections, "collection")}, ${total.full_collections} full`;
  return html(
    "section",
    { class: "padded" },
    html(
      "p",
      { class: "legend" },
      html("span", { class: "size" }, "Heap, with garbage"),
      html("span", { class: "alive" }, "Alive"),
      html("span", { class: "peak" }, `Peak: ${size(total.alive_bytes)}`),
      html("span", { class: "collection" }, collections),
      `Paused for ${duration(total.pause_microseconds)} of ${duration(total.microseconds)}`,
    ),
    chart(profile),
    html("h2", {}, "What kept the peak alive"),
    html("ul", { id: "retention", class: "details" }, paths),
  );
}
