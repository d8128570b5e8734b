// A card is the drawing of one thing: a frame, a type's statics or an object.
import { ABSENT, ASSIGNED, data, fieldOf, isLeaf, memberOf, pointAt, stateIndex, things } from "#viewer/show/data.js";
import {
  contentRows,
  elementRows,
  fieldRows,
  invocationRows,
  makeRow,
  valueRow,
  whole,
  within,
} from "#viewer/show/rows.js";
import { charactersOf, quote, shortName, shorten, typeName } from "#viewer/show/words.js";

/** @import { Member, Thing, Value } from "#viewer/show/data.js" */
/** @import { Row, View } from "#viewer/show/rows.js" */

/**
 * @typedef {object} Card
 * @property {string} key
 * @property {"frame" | "statics" | "object" | "box" | "string" | "made" | "heading" | "fold"} kind
 * @property {string} title
 * @property {string} detail
 * @property {Row[]} rows
 * @property {Thing} [thing]
 * @property {string} [opens] The key that its button opens and closes.
 * @property {boolean} [isOpen]
 * @property {string} [remark] Why it is alive, or that it is not.
 * @property {number} column 0 is the stacks'.
 * @property {number} x
 * @property {number} y
 * @property {number} width
 * @property {number} height
 * @property {number} cellWidth
 */

/**
 * @param {Card["kind"]} kind
 * @param {string} key
 * @param {Partial<Card>} parts
 * @returns {Card}
 */
export function makeCard(kind, key, parts) {
  return {
    kind,
    key,
    title: "",
    detail: "",
    rows: [],
    column: 0,
    x: 0,
    y: 0,
    width: 0,
    height: 0,
    cellWidth: 0,
    ...parts,
  };
}

/**
 * @param {Row[]} rows
 * @returns {Row[]} Groups come before what is in them.
 */
export function allRows(rows) {
  return rows.flatMap((row) => [row, ...allRows(row.rows)]);
}

/**
 * @param {View} view
 * @param {Thing} frame
 * @param {Member} variable
 */
function variableRows(view, frame, variable) {
  const index = stateIndex(frame, variable);
  if (frame.values[index] === ABSENT) return [];
  const row = valueRow(view, variable.name, within(whole(frame), variable));
  if (variable.passing) row.type = row.type.replace(/^ref/, variable.passing);
  const isAssigned = frame.values[index] === ASSIGNED;
  for (const part of allRows([row]).filter((part) => part.kind !== "group")) {
    if (isAssigned) part.isChanged ||= view.oldValues.get(frame)?.has(index);
    else Object.assign(part, { kind: "unassigned", text: "?", isChanged: false, opens: undefined });
  }
  return [row];
}

/**
 * @param {View} view
 * @param {Thing} block
 */
function blockRow(view, block) {
  const isSingle = block.length === 1 || block.shape.kind !== "array";
  if (!isSingle)
    return makeRow("group", { name: "(stack memory)", type: typeName(block), rows: elementRows(view, block) });
  const place = block.shape.kind === "array" ? within(whole(block), block.shape.members[0]) : whole(block);
  return Object.assign(valueRow(view, "(temporary)", place), { type: place.shape.name });
}

/**
 * @param {View} view
 * @param {Thing} frame
 * @param {Thing[]} blocks The stack memory that it points at.
 */
export function frameCard(view, frame, blocks) {
  const rows = frame.shape.members.flatMap((variable) => variableRows(view, frame, variable));
  const point = pointAt(frame.shape, frame.offset);
  return makeCard("frame", `${frame.id}`, {
    title: shortName(frame.shape.name),
    detail: point ? `line ${point.line}` : `IL_${frame.offset.toString(16).padStart(4, "0")}`,
    rows: [...rows, ...blocks.map((block) => blockRow(view, block))],
    thing: frame,
  });
}

/**
 * @param {View} view
 * @param {Thing} statics
 */
export function staticsCard(view, statics) {
  const detail = statics.thread ? `thread ${statics.thread}` : "";
  return makeCard("statics", `${statics.id}`, {
    title: statics.shape.name,
    detail,
    rows: fieldRows(view, whole(statics)),
    thing: statics,
  });
}

/**
 * @param {View} view
 * @param {Thing} string
 * @param {boolean} isOpen
 */
function stringRows(view, string, isOpen) {
  const characters = charactersOf(string);
  if (!isOpen) return [makeRow("value", { text: quote(characters), place: whole(string) })];
  const lines = (characters.slice(0, 1200).match(/[^]{1,40}/gu) ?? []).map((line) => quote(line, 41));
  const rows = lines.map((text, index) =>
    makeRow("value", { name: index ? " " : "_firstChar…", type: index ? "" : "char", text }),
  );
  return [makeRow("value", { name: "_stringLength", type: "int", text: String(string.length) }), ...rows];
}

/** The fields that tell most about the library's objects, and the names under which a program knows them. */
const TELLING_FIELDS = new Map([
  ["_message", "Message"],
  ["_innerException", "InnerException"],
  ["m_result", "Result"],
  ["StateMachine", "(state machine)"],
  ["_task", "Task"],
]);

/** @param {Thing} thing */
function isUsers(thing) {
  return (
    thing.id !== 0 &&
    thing.shape.role !== "plumbing" &&
    (thing.isMadeByUser || (thing.shape.kind === "object" && !thing.shape.library))
  );
}

/**
 * @param {View} view
 * @param {Thing} delegate
 */
function delegateRows(view, delegate) {
  const named = (/** @type {string} */ name, /** @type {string} */ field) =>
    Object.assign(
      valueRow(view, name, within(whole(delegate), /** @type {Member} */ (memberOf(delegate.shape, field)))),
      { type: "" },
    );
  const helper = things[fieldOf(delegate, "_helperObject")];
  if (helper.shape?.kind === "array") return invocationRows(view, delegate, helper);
  const isStatic = Boolean(fieldOf(delegate, "_methodPtrAux"));
  const method = named("Method", isStatic ? "_methodPtrAux" : "_methodPtr");
  method.text = shortName(method.text);
  const hasTarget = !isStatic && things[fieldOf(delegate, "_target")].shape?.role !== "plumbing";
  return hasTarget ? [method, named("Target", "_target")] : [method];
}

/**
 * A builder is a chain of chunks, the last first.
 * @param {View} view
 * @param {Thing} builder
 */
function builderRow(view, builder) {
  const chunks = [];
  for (let chunk = builder; chunk.id; chunk = things[fieldOf(chunk, "m_ChunkPrevious")]) chunks.push(chunk);
  const units = chunks
    .reverse()
    .slice(0, 8)
    .flatMap((chunk) =>
      things[fieldOf(chunk, "m_ChunkChars")].values.slice(0, Math.min(80, fieldOf(chunk, "m_ChunkLength"))),
    );
  const codeOf = (/** @type {Value} */ unit) =>
    unit ? parseInt(data.constants[Number(unit)].bytes.replace(/(..)(..)/, "$2$1"), 16) : 0;
  return makeRow("value", {
    text: quote(String.fromCharCode(...units.map(codeOf))),
    isChanged: view.oldValues.has(builder),
  });
}

/**
 * What a closed object of the library's shows.
 * @param {View} view
 * @param {Thing} thing
 */
function summaryRows(view, thing) {
  if (thing.shape.role === "delegate") return delegateRows(view, thing);
  if (thing.shape.library === "StringBuilder") return [builderRow(view, thing)];
  const contents = contentRows(view, thing);
  if (contents) return contents;
  const status = taskStatus(thing);
  const rows = thing.shape.members.flatMap((member) => {
    if (member.name === "m_result" && status !== "done") return [];
    const row = valueRow(view, TELLING_FIELDS.get(member.name) ?? member.name, within(whole(thing), member));
    const isTelling = TELLING_FIELDS.has(member.name) && row.kind !== "null" && member.shape.name !== "VoidTaskResult";
    return isTelling || (row.link && isUsers(row.link.target)) ? [row] : [];
  });
  if (!status) return rows;
  const before = view.oldValues.get(thing)?.get(memberOf(thing.shape, "m_stateFlags")?.leaf ?? -1);
  const isChanged = before !== undefined && taskStatus(thing, Number(before)) !== status;
  return [makeRow("value", { name: "(status)", text: status, isChanged }), ...rows];
}

/** @type {[number, string][]} */
const TASK_ENDINGS = [
  [0x1000000, "done"],
  [0x200000, "faulted"],
  [0x400000, "canceled"],
];

/**
 * Undefined if it is no task.
 * @param {Thing} thing
 */
function taskStatus(thing, flags = fieldOf(thing, "m_stateFlags")) {
  if (!memberOf(thing.shape, "m_stateFlags")) return undefined;
  return TASK_ENDINGS.find(([flag]) => flags & flag)?.[1] ?? "pending";
}

/**
 * @param {View} view
 * @param {Thing} thing
 * @param {boolean} isOpen
 */
function objectRows(view, thing, isOpen) {
  const { shape } = thing;
  if (shape.kind === "string") return stringRows(view, thing, isOpen);
  if (shape.kind === "array") return elementRows(view, thing);
  if (shape.kind === "box") {
    const place = within(whole(thing), shape.members[0]);
    return isLeaf(place.shape) ? [valueRow(view, "value", place)] : fieldRows(view, place);
  }
  const isClosed = (shape.library || shape.role === "delegate") && !isOpen;
  if (isClosed) return summaryRows(view, thing);
  return fieldRows(view, whole(thing), isOpen).filter((row) => isOpen || !isNoise(thing, row));
}

/**
 * Whether a row is the empty `args` of top-level statements, or one of the many fields that an exception inherits.
 * @param {Thing} thing
 * @param {Row} row
 */
function isNoise(thing, row) {
  if (thing.shape.role && row.name === "args") return row.link?.target.length === 0;
  const index = (/** @type {string} */ name) => thing.shape.members.findIndex((member) => member.name === name);
  return index(row.name) <= index("_HResult") && row.name !== "_message";
}

/**
 * @param {View} view
 * @param {Thing} thing
 */
export function objectCard(view, thing) {
  const { shape } = thing;
  const key = `${thing.id}`;
  const isOpen = view.opened.has(key);
  const hidesFields =
    shape.library ||
    shape.role === "delegate" ||
    shape.members.some((member) => member.isHidden || member.name === "_HResult");
  const isMade = ["closure", "iterator", "state machine"].includes(shape.role ?? "");
  const kind = shape.kind === "box" ? "box" : shape.kind === "string" ? "string" : isMade ? "made" : "object";
  const opens = hidesFields && shape.kind !== "box" ? key : undefined;
  const title = shorten(shortName(typeName(thing)), 44);
  return makeCard(kind, key, {
    title,
    detail: thing.label,
    rows: objectRows(view, thing, isOpen),
    thing,
    opens,
    isOpen,
  });
}
