// The rows of a card: a value is drawn where it lives, so a struct is a row with rows inside it.
import { grouped } from "#viewer/common/dom.js";
import { fieldOf, isLeaf, memberOf, things } from "#viewer/show/data.js";
import { indexText, leafText, shorten, valueText } from "#viewer/show/words.js";

/** @import { Member, Shape, Thing, Value } from "#viewer/show/data.js" */

/**
 * @typedef {object} Row
 * @property {"value" | "null" | "unassigned" | "link" | "group" | "note"} kind
 * @property {string} name
 * @property {string} type
 * @property {string} text
 * @property {Row[]} rows
 * @property {boolean} [isChanged]
 * @property {Place} [place]
 * @property {Link} [link]
 * @property {string} [opens] The key that a click on it opens.
 * @property {number} top From the top of its card, once that has been measured.
 * @property {number} height
 * @property {number} depth
 */

/** @typedef {{thing: Thing, shape: Shape, leaf: number, offset: number}} Place Where a value lies. */

/**
 * @typedef {object} Link
 * @property {Thing} target
 * @property {Shape} shape
 * @property {number} [offset] Only a pointer has one.
 * @property {number} [span] How many elements it covers.
 */

/**
 * @typedef {object} View
 * @property {Map<string, number>} opened How often each fold has been opened.
 * @property {Map<Thing, Map<number, Value>>} oldValues
 * @property {Map<Thing, number[]>} pointedAt The offsets that pointers lead to.
 */

const MOST_ELEMENTS = 16;
const FIRST_ELEMENTS = 8;
const MORE_ELEMENTS = 40;
const MOST_LIBRARY_LEAVES = 4;

/**
 * @param {Row["kind"]} kind
 * @param {Partial<Row>} parts
 * @returns {Row}
 */
export function makeRow(kind, parts) {
  return { kind, name: "", type: "", text: "", rows: [], top: 0, height: 0, depth: 0, ...parts };
}

/**
 * @param {Place} place
 * @param {Member} member
 * @returns {Place}
 */
export function within({ thing, leaf, offset }, member) {
  return { thing, shape: member.shape, leaf: leaf + member.leaf, offset: offset + member.offset };
}

/**
 * @param {Thing} thing
 * @returns {Place}
 */
export function whole(thing) {
  return { thing, shape: thing.shape, leaf: 0, offset: 0 };
}

/**
 * @param {Thing} array
 * @param {number} index
 * @returns {Place}
 */
export function element(array, index) {
  const { members, leafCount, size } = array.shape;
  return { thing: array, shape: members[0].shape, leaf: index * leafCount, offset: index * size };
}

/**
 * @param {View} view
 * @param {Place} place
 */
function isChanged(view, { thing, shape, leaf }) {
  const old = view.oldValues.get(thing);
  for (let index = leaf; old && index < leaf + shape.leafCount; index++) if (old.has(index)) return true;
  return false;
}

/**
 * @param {Place} place
 * @returns {Row}
 */
function leafRow({ thing, shape, leaf }) {
  const value = thing.values[leaf];
  if (!value && thing.unassigned.includes(leaf)) return makeRow("unassigned", { text: "?" });
  if (Array.isArray(value)) return makeRow("link", { link: { target: things[value[0]], offset: value[1], shape } });
  if (shape.kind === "reference" && value) return makeRow("link", { link: { target: things[Number(value)], shape } });
  const isNull = !value && ["reference", "pointer"].includes(shape.kind);
  return makeRow(isNull ? "null" : "value", { text: shorten(leafText(shape, value), 36) });
}

/**
 * @param {View} view
 * @param {Place} place
 */
function spanRows(view, place) {
  const [start, length] = place.shape.members.map((member) => within(place, member));
  const rows = [valueRow(view, "start", start), valueRow(view, "Length", length)];
  if (rows[0].link) rows[0].link.span = Number(place.thing.values[length.leaf]);
  return rows;
}

/**
 * @param {View} view
 * @param {Place} place
 * @returns {Row}
 */
function structRow(view, place) {
  const { thing, shape, leaf } = place;
  if (["Span`1", "ReadOnlySpan`1"].includes(shape.library ?? ""))
    return makeRow("group", { rows: spanRows(view, place) });
  const opens = `${thing.id}.${leaf}.${shape.name}`;
  const isLarge = shape.library
    ? shape.leafCount > MOST_LIBRARY_LEAVES && !shape.library.startsWith("ValueTuple")
    : shape.leafCount > 4 * MOST_ELEMENTS;
  if (isLarge && !view.opened.has(opens)) return makeRow("value", { text: "{…}", opens });
  return makeRow("group", { rows: fieldRows(view, place) });
}

/**
 * @param {View} view
 * @param {string} name
 * @param {Place} place
 */
export function valueRow(view, name, place) {
  const row = isLeaf(place.shape) ? leafRow(place) : structRow(view, place);
  // What the compiler made is named for its role, which says more than its type does.
  const type = name.startsWith("(") && !["(returns)", "(current)"].includes(name) ? "" : place.shape.name;
  return Object.assign(row, { name, type, place, isChanged: row.kind !== "group" && isChanged(view, place) });
}

/**
 * @param {View} view
 * @param {Place} place
 */
export function fieldRows(view, place, showsHidden = false) {
  const members = place.shape.members.filter((member) => showsHidden || !member.isHidden);
  return members.map((member) => valueRow(view, member.name, within(place, member)));
}

/**
 * The first few items, and any that changed or are pointed at, with a fold for each run of the others.
 * @param {View} view
 * @param {{key: string, array: Thing, count: number, total?: number, slotOf?: (item: number) => number}} items
 *     `slotOf` gives an item's index in the array. Items from `count` up to `total` were not recorded.
 * @param {(place: Place, item: number) => Row[]} rowsOf
 */
function foldedRows(view, { key, array, count, total = count, slotOf = (item) => item }, rowsOf) {
  const { leafCount, size } = array.shape;
  const room = count <= MOST_ELEMENTS ? count : FIRST_ELEMENTS + MORE_ELEMENTS * (view.opened.get(key) ?? 0);
  const changed = [...(view.oldValues.get(array)?.keys() ?? [])].slice(-2).map((leaf) => Math.floor(leaf / leafCount));
  const wanted = new Set([...changed, ...(view.pointedAt.get(array) ?? []).map((offset) => Math.floor(offset / size))]);
  const rows = [];
  let next = 0;
  const fold = (/** @type {number} */ end) =>
    end > next && rows.push(makeRow("note", { text: `… ${grouped(end - next)} more`, opens: key }));
  for (let item = 0; item < count && (item < room || wanted.size); item++) {
    if (!wanted.delete(slotOf(item)) && item >= room) continue;
    fold(item);
    rows.push(...rowsOf(element(array, slotOf(item)), item));
    next = item + 1;
  }
  fold(count);
  if (total > count) rows.push(makeRow("note", { text: `… ${grouped(total - count)} not recorded` }));
  return rows;
}

/** @param {Thing} array */
function recordedLength(array) {
  return array.shape.leafCount ? array.values.length / array.shape.leafCount : array.length;
}

/**
 * @param {View} view
 * @param {string} name
 * @param {Place} place
 */
function itemRow(view, name, place) {
  return Object.assign(valueRow(view, name, place), isLeaf(place.shape) ? { type: "" } : {});
}

/**
 * @param {View} view
 * @param {Thing} array
 */
export function elementRows(view, array) {
  const items = { key: `${array.id} items`, array, count: recordedLength(array), total: array.length };
  return foldedRows(view, items, (place, index) => [itemRow(view, indexText(array, index), place)]);
}

/**
 * @param {View} view
 * @param {Thing} list
 * @param {Thing} array
 */
function sequenceRows(view, list, array) {
  const [total, head] = [fieldOf(list, "_size"), fieldOf(list, "_head")];
  const count = head && recordedLength(array) < array.length ? 0 : Math.min(total, recordedLength(array));
  const items = {
    key: `${list.id} items`,
    array,
    count,
    total,
    slotOf: (/** @type {number} */ item) => (head + item) % array.length,
  };
  return foldedRows(view, items, (place, item) => [itemRow(view, `[${item}]`, place)]);
}

/**
 * @param {View} view
 * @param {Place} entry
 * @param {number} item
 */
function entryRows(view, entry, item) {
  const [key, value] = ["key", "value", "Value"]
    .flatMap((name) => memberOf(entry.shape, name) ?? [])
    .map((member) => within(entry, member));
  if (!value) return [itemRow(view, `[${item}]`, key)];
  const keyValue = entry.thing.values[key.leaf];
  const isPlain =
    isLeaf(key.shape) && (key.shape.kind !== "reference" || things[Number(keyValue)].shape?.kind === "string");
  if (!isPlain)
    return [
      makeRow("group", { name: `[${item}]`, rows: [valueRow(view, "Key", key), valueRow(view, "Value", value)] }),
    ];
  return [itemRow(view, `[${valueText(key.shape, entry.thing.values, key.leaf)}]`, value)];
}

/**
 * An entry is in use if its link to the next is at least -1.
 * @param {View} view
 * @param {Thing} table
 * @param {Thing} array
 */
function tableRows(view, table, array) {
  const entry = array.shape.members[0].shape;
  const next = (memberOf(entry, "next") ?? memberOf(entry, "Next"))?.leaf ?? 0;
  /** @type {number[]} */
  const slots = [];
  for (let slot = 0, end = Math.min(fieldOf(table, "_count"), recordedLength(array)); slot < end; slot++)
    if (Number(array.values[slot * entry.leafCount + next]) >= -1) slots.push(slot);
  const total = fieldOf(table, "_count") - fieldOf(table, "_freeCount");
  const items = {
    key: `${table.id} items`,
    array,
    count: slots.length,
    total,
    slotOf: (/** @type {number} */ item) => slots[item],
  };
  return foldedRows(view, items, (place, item) => entryRows(view, place, item));
}

/** @type {Record<string, [string, typeof sequenceRows]>} The field that holds a collection's array, and its reader. */
const COLLECTIONS = {
  "List`1": ["_items", sequenceRows],
  ArrayList: ["_items", sequenceRows],
  "Stack`1": ["_array", sequenceRows],
  "Queue`1": ["_array", sequenceRows],
  "Dictionary`2": ["_entries", tableRows],
  "HashSet`1": ["_entries", tableRows],
};

/**
 * Undefined if it is not one of the collections above.
 * @param {View} view
 * @param {Thing} thing
 */
export function contentRows(view, thing) {
  const [field, read] = COLLECTIONS[thing.shape.library ?? ""] ?? [];
  if (!field || !memberOf(thing.shape, field)) return undefined;
  const array = things[fieldOf(thing, field)];
  const rows = array.id ? read(view, thing, array) : [];
  return [...rows, makeRow("note", { text: rows.length ? `held in array ${array.label}` : "empty" })];
}

/**
 * The delegates that one calls in turn. Each element of its array is a struct around one of them.
 * @param {View} view
 * @param {Thing} delegate
 * @param {Thing} array
 */
export function invocationRows(view, delegate, array) {
  const items = { key: `${delegate.id} items`, array, count: fieldOf(delegate, "_extraData") };
  return foldedRows(view, items, (place, item) => [itemRow(view, `[${item}]`, within(place, place.shape.members[0]))]);
}
