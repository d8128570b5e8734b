// Values and things as text.
import { data, isLeaf, joinPath, leafAt, leavesOf, things } from "#viewer/show/data.js";

/** @import { Shape, Thing, Value } from "#viewer/show/data.js" */

/**
 * @param {string} text
 * @param {number} most
 */
export function shorten(text, most) {
  const characters = [...text.slice(0, 2 * most + 2)];
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : text;
}

/**
 * Also escapes what would reorder the text around it, or could not stand in an SVG file.
 * @param {string} text
 */
export function quote(text, most = 32) {
  const escape = (/** @type {string} */ unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(shorten(text, most)).replace(/[\u007f-\u009f\u2028-\u202e\u2066-\u2069\ufffe\uffff]/g, escape);
}

/** @param {Thing} string */
export function charactersOf(string) {
  return string.values[0] ? /** @type {string} */ (data.constants[Number(string.values[0])]) : "";
}

/**
 * Any leaf but a reference or a pointer that leads to a thing.
 * @param {Shape} shape
 * @param {Value} value
 * @returns {string}
 */
export function leafText(shape, value) {
  if (typeof value === "string") return data.constants[Number(value)].text;
  return ["reference", "pointer"].includes(shape.kind) ? "null" : (shape.zero ?? String(value));
}

/** @param {Thing} thing */
export function typeName(thing) {
  const { kind, name } = thing.shape;
  if (kind !== "array") return kind === "box" ? `boxed ${name}` : name;
  const bounds = thing.particulars.bounds;
  const lengths = bounds ? bounds.slice(0, bounds.length / 2).join(", ") : thing.length;
  const element = thing.shape.members[0].shape.name.replace(/(\[,*\])+$/, "");
  return `${element}[${lengths}]${name.slice(element.length).replace(/^\[[,*]*\]/, "")}`;
}

/**
 * "Person #3".
 * @param {Thing} thing
 */
export function objectName(thing) {
  return `${shortName(typeName(thing))} ${thing.label}`;
}

/**
 * A local function goes by its own name. Its frame's line tells where it is.
 * @param {string} name
 */
export function shortName(name) {
  return name.replace(/(?<!lambda) in .*/, "").replace("task of the state machine of", "task of");
}

/**
 * "[3]" or "[1, 2]".
 * @param {Thing} array
 * @param {number} index
 */
export function indexText(array, index) {
  const bounds = array.particulars.bounds ?? [array.length, 0];
  const rank = bounds.length / 2;
  const parts = [];
  for (let dimension = rank - 1; dimension >= 0; dimension--) {
    parts.unshift((index % bounds[dimension]) + bounds[rank + dimension]);
    index = Math.floor(index / bounds[dimension]);
  }
  return `[${parts.join(", ")}]`;
}

/**
 * A value in a few words: `42`, `"Ada"`, `Person #3`, `{ X = 1, Y = 2 }`.
 * @param {Shape} shape
 * @param {Value[]} values
 * @param {number} first
 * @returns {string}
 */
export function valueText(shape, values, first) {
  const value = values[first];
  if (shape.library === "Nullable`1") return value ? valueText(shape.members[1].shape, values, first + 1) : "null";
  if (!isLeaf(shape)) {
    const fields = shape.members
      .slice(0, 8)
      .map((member) => `${member.name} = ${valueText(member.shape, values, first + member.leaf)}`);
    return `{ ${shorten(fields.join(", "), 40)} }`;
  }
  if (Array.isArray(value)) return `a reference to ${targetName(shape, value)}`;
  if (shape.kind !== "reference" || !value) return leafText(shape, value);
  const thing = things[Number(value)];
  return thing.shape.kind === "string" ? quote(charactersOf(thing)) : objectName(thing);
}

/**
 * @param {Thing} thing
 * @param {string} path
 */
function placeName(thing, path) {
  if (thing.shape.kind === "frame") return path;
  if (thing.shape.kind === "statics") return joinPath(thing.shape.name, path);
  return joinPath(thing.size ? thing.label : "(stack memory)", path);
}

/**
 * "first.X", "#4[2]".
 * @param {Thing} thing
 * @param {number} index
 */
export function leafName(thing, index) {
  const element = thing.shape.kind === "array" ? indexText(thing, Math.floor(index / thing.shape.leafCount)) : "";
  return placeName(thing, joinPath(element, leafAt(thing, index)?.path ?? ""));
}

/**
 * The name of the type that a pointer leads to.
 * @param {Shape} pointer
 */
export function pointeeName(pointer) {
  return pointer.name.replace(/^ref |\*$/, "");
}

/**
 * @param {Shape} pointer
 * @param {[number, number]} target
 */
export function targetName(pointer, [id, offset]) {
  const thing = things[id];
  let { shape } = thing;
  let path = "";
  if (shape.kind === "string") return placeName(thing, `[${offset / 2}]`);
  if (shape.kind === "array") [path, offset] = [indexText(thing, Math.floor(offset / shape.size)), offset % shape.size];
  while (
    leavesOf(shape).length &&
    !isLeaf(shape) &&
    (shape === thing.shape || offset || shape.name !== pointeeName(pointer))
  ) {
    const member = shape.members.findLast(
      (member) => member.offset <= offset && offset < member.offset + member.shape.size,
    );
    if (!member) break;
    if (!["array", "box"].includes(shape.kind)) path = joinPath(path, member.name);
    [shape, offset] = [member.shape, offset - member.offset];
  }
  return placeName(thing, path);
}

/**
 * Its last digits, which are enough to tell the objects of one picture apart.
 * @param {number} address
 */
export function shortAddress(address) {
  return `…${address.toString(16).slice(-6)}`;
}
