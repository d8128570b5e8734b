// The recording, as src/report/show/page.c writes it. src/inspect/recording/recording.h and shapes.h explain the terms.
import { pageData } from "#viewer/common/dom.js";

/**
 * @typedef {object} Member
 * @property {string} name
 * @property {Shape} shape
 * @property {number} offset
 * @property {number} leaf The index of its first leaf.
 * @property {boolean} [isHidden]
 * @property {boolean} [isArgument]
 * @property {string} [passing] "ref", "in" or "out".
 */

/**
 * A statement.
 * @typedef {{offset: number, file: number, line: number, column: number, endLine: number, endColumn: number}} Point
 */

/**
 * @typedef {object} Shape
 * @property {string} kind
 * @property {string} name
 * @property {number} size
 * @property {number} leafCount
 * @property {Member[]} members
 * @property {string | null} zero How a scalar whose bits are zero is written.
 * @property {number} [address] Of its type's method table.
 * @property {string} [role] "closure", "iterator", "state machine", "delegate" or "plumbing".
 * @property {string} [library] Its name in metadata, if it is the class library's.
 * @property {Point[]} points A frame's, as are the next two.
 * @property {[number, string][]} code Each instruction's offset and text.
 * @property {boolean} isFresh It was compiled while recording.
 */

/**
 * A whole number, a reference's id, or zero for any kind; a pointer's thing and offset; or a constant's index.
 * @typedef {number | [number, number] | string} Value
 */

/**
 * @typedef {object} Note
 * @property {"copy" | "cast" | "unbox"} kind
 * @property {string | null} from
 * @property {string | null} to
 * @property {string | null} type
 * @property {number} size
 * @property {boolean} isStruct
 * @property {string | null} actual The type of the object concerned.
 * @property {boolean} isBoxed
 * @property {boolean} fails
 */

/**
 * @typedef {object} Data
 * @property {any[]} changes After a null, threes: a thing or thread, a key and a value.
 * @property {any[]} things After a null, the columns that Thing's constructor reads.
 * @property {any[]} shapes With numbers for their members' shapes.
 * @property {(string | null)[]} zeroes By shape.
 * @property {any[]} constants A string's characters, a scalar's {text, bytes}, or a Note.
 * @property {{name: string, lines: string[] | null, hasChanged: boolean}[]} files
 * @property {{title: string, stopNotice: string | null, symbolsNotice: string | null, lacksOutput: boolean,
 *             ending: string, status: number}} run
 */

/** @type {Data} */
export const data = pageData();

/** @type {Shape[]} */
const shapes = data.shapes;
for (const [number, shape] of data.shapes.entries()) {
  shape.zero = data.zeroes[number];
  for (const member of shape.members) member.shape = shapes[member.shape];
}

const COLUMNS = 8;
/** @type {number[]} */
const NONE = [];

export class Thing {
  /** @param {number} id */
  constructor(id) {
    const start = id ? 1 + (id - 1) * COLUMNS : Infinity;
    const [shape, number, valueCount, length, size, thread, isMadeByUser, particulars] = data.things.slice(
      start,
      start + COLUMNS,
    );
    this.id = id;
    this.shape = shapes[shape];
    /** What an object is called on the page: "#3". */
    this.label = `#${number}`;
    /** @type {number} */
    this.length = length;
    /** @type {number} Zero unless it is an object. */
    this.size = size;
    /** @type {number} */
    this.thread = thread;
    this.isMadeByUser = Boolean(isMadeByUser);
    /** @type {{callers?: string[], callerCount?: number, bounds?: number[], owner?: number}} */
    this.particulars = particulars || NONE;

    // The timeline keeps the rest as they are at its step.
    /** @type {Value[]} */
    this.values = new Array(valueCount ?? 0).fill(0);
    this.exists = 0;
    this.address = 0;
    this.generation = 0;
    this.sync = 0;
    this.offset = 0;
    this.holds = NONE;
    /** The leaves of hoisted locals that their method has not assigned. Zero in one is no value. */
    this.unassigned = NONE;
  }
}

/** By id. The first stands for the class library. */
export const things = Array.from({ length: 1 + (data.things.length - 1) / COLUMNS }, (_, id) => new Thing(id));

export const ABSENT = 0;
export const UNASSIGNED = 1;
export const ASSIGNED = 2;

/**
 * The index among a frame's values of a variable's state.
 * @param {Thing} frame
 * @param {Member} variable
 */
export function stateIndex(frame, variable) {
  return frame.shape.leafCount + frame.shape.members.indexOf(variable);
}

/** @type {Map<Shape, {shape: Shape, offset: number, path: string}[]>} */
const leavesByShape = new Map();

/**
 * An array's are those of one element.
 * @param {Shape} shape
 * @returns {{shape: Shape, offset: number, path: string}[]}
 */
export function leavesOf(shape) {
  let leaves = leavesByShape.get(shape);
  if (!leaves) {
    const isNamed = !["box", "array", "string"].includes(shape.kind);
    leaves = isLeaf(shape)
      ? [{ shape, offset: 0, path: "" }]
      : shape.members.flatMap((member) =>
          leavesOf(member.shape).map((leaf) => ({
            shape: leaf.shape,
            offset: member.offset + leaf.offset,
            path: joinPath(isNamed ? member.name : "", leaf.path),
          })),
        );
    leavesByShape.set(shape, leaves);
  }
  return leaves;
}

/**
 * @param {string} outer
 * @param {string} inner
 */
export function joinPath(outer, inner) {
  return outer && inner && !inner.startsWith("[") ? `${outer}.${inner}` : outer + inner;
}

/**
 * Undefined for a variable's state.
 * @param {Thing} thing
 * @param {number} index
 */
export function leafAt(thing, index) {
  const leaves = leavesOf(thing.shape);
  return thing.shape.kind === "frame" ? leaves.at(index) : leaves[index % leaves.length];
}

/** @param {Shape} shape */
export function isLeaf(shape) {
  return shape.leafCount === 1 && shape.members.length === 0;
}

/**
 * @param {Shape} shape
 * @param {string} name
 */
export function memberOf(shape, name) {
  return shape.members.find((member) => member.name === name);
}

/**
 * The first leaf of a field, which is a number where the caller asks.
 * @param {Thing} thing
 * @param {string} name
 */
export function fieldOf(thing, name) {
  return /** @type {number} */ (thing.values[memberOf(thing.shape, name)?.leaf ?? -1] ?? 0);
}

/**
 * The statement that an offset belongs to. There is none without a PDB.
 * @param {Shape} method
 * @param {number} offset
 * @returns {Point | undefined}
 */
export function pointAt(method, offset) {
  return method.points.findLast((point) => point.offset <= offset) ?? method.points[0];
}
