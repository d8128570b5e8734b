// An object's bytes, eight to a line: its header, its type pointer, its fields and its padding.
import { counted, html } from "#viewer/common/dom.js";
import { data, joinPath, leavesOf, things } from "#viewer/show/data.js";
import { charactersOf, indexText, objectName } from "#viewer/show/words.js";

/** @import { Shape, Thing, Value } from "#viewer/show/data.js" */

/** @typedef {{name: string, kind: string, offset: number, bytes: string[]}} Part The offset is from the header. */

const WORD = 8;
const MOST_BYTES = 256;

/**
 * @param {number} number
 * @param {number} size
 */
function littleEndian(number, size) {
  const digits = BigInt.asUintN(8 * size, BigInt(number))
    .toString(16)
    .padStart(2 * size, "0");
  return (digits.match(/../g) ?? []).reverse();
}

/**
 * @param {Shape} shape
 * @param {Value} value
 * @returns {string[]}
 */
function leafBytes(shape, value) {
  if (typeof value === "string") return data.constants[Number(value)].bytes.match(/../g);
  if (Array.isArray(value)) return Array(WORD).fill("??");
  return littleEndian(shape.kind === "reference" ? things[value].address : value, shape.size);
}

/**
 * @param {string} kind
 * @param {string} name
 * @param {number} offset
 * @param {string[]} bytes
 * @returns {Part}
 */
function part(kind, name, offset, bytes) {
  return { kind, name, offset, bytes };
}

/** @param {Thing} thing */
function dataParts(thing) {
  const { shape, values, length } = thing;
  const start = 2 * WORD;
  const count = part("runtime", "length", start, littleEndian(length, 4));
  if (shape.kind === "string") {
    const units = `${charactersOf(thing)}\0`.slice(0, MOST_BYTES / 2).split("");
    const name = (/** @type {number} */ index) => (index < length ? `[${index}]` : "end");
    return [
      count,
      ...units.map((unit, index) =>
        part("field", name(index), start + 4 + 2 * index, littleEndian(unit.charCodeAt(0), 2)),
      ),
    ];
  }
  const leaves = leavesOf(shape);
  const isArray = shape.kind === "array";
  const bounds = (thing.particulars.bounds ?? []).map((bound, index, all) =>
    part(
      "runtime",
      2 * index < all.length ? "extent" : "lower bound",
      start + WORD + 4 * index,
      littleEndian(bound, 4),
    ),
  );
  const first = isArray ? start + WORD + 4 * bounds.length : start;
  const fields = values.slice(0, MOST_BYTES).map((value, index) => {
    const [leaf, element] = [leaves[index % leaves.length], Math.floor(index / leaves.length)];
    const name = joinPath(isArray ? indexText(thing, element) : "", leaf.path) || "value";
    return part("field", name, first + element * shape.size + leaf.offset, leafBytes(leaf.shape, value));
  });
  return isArray ? [count, ...bounds, ...fields] : fields;
}

/**
 * In order, without overlaps, with padding between, and cut at the end of each word.
 * @param {Thing} thing
 */
function partsOf(thing) {
  const header = part("runtime", "header", 0, [...littleEndian(0, 4), ...littleEndian(thing.sync, 4)]);
  const known = [
    header,
    part("runtime", "type pointer", WORD, littleEndian(thing.shape.address ?? 0, WORD)),
    ...dataParts(thing),
  ];
  /** @type {Part[]} */
  const parts = [];
  for (let offset = 0; offset < Math.min(thing.size, MOST_BYTES); offset++) {
    const owners = known.filter((part) => offset >= part.offset && offset < part.offset + part.bytes.length);
    const [kind, name] = [owners[0]?.kind ?? "padding", owners.map((owner) => owner.name).join(" / ") || "padding"];
    if (offset % WORD === 0 || parts[parts.length - 1].name !== name) parts.push(part(kind, name, offset, []));
    parts[parts.length - 1].bytes.push(owners[0]?.bytes[offset - owners[0].offset] ?? "··");
  }
  return parts;
}

/** @param {Thing} thing */
export function drawBytes(thing) {
  const parts = partsOf(thing);
  const cells = parts.flatMap(({ kind, name, offset, bytes }) => [
    offset % WORD === 0 && html("span", { class: "offset" }, offset < WORD ? "−8" : `+${offset - WORD}`),
    html(
      "div",
      { class: `part ${kind}`, style: `grid-column: span ${bytes.length}`, title: name },
      html(
        "div",
        { class: "hex" },
        bytes.map((byte) => html("span", {}, byte)),
      ),
      html("div", { class: "name" }, kind === "padding" && bytes.length < 2 ? "" : name),
    ),
  ]);
  const padding = parts.filter((part) => part.kind === "padding").reduce((sum, part) => sum + part.bytes.length, 0);
  const extent =
    thing.size > MOST_BYTES
      ? `, of which these are the first ${MOST_BYTES}`
      : padding
        ? `, ${padding} of them padding`
        : "";
  return [
    html(
      "p",
      {},
      html("code", {}, objectName(thing)),
      ` at 0x${thing.address.toString(16)}: ${counted(thing.size, "byte")}${extent}`,
    ),
    html("div", { class: "words" }, cells),
  ];
}
