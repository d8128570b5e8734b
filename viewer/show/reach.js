// Which objects are alive, and what keeps them so.
import { leavesOf, things } from "#viewer/show/data.js";

/** @import { Shape, Thing } from "#viewer/show/data.js" */

export const UNREACHABLE = 0;
export const BY_VARIABLE = 1;
export const BY_LIBRARY = 2;
export const BY_TEMPORARY = 3;

/** @type {Map<Shape, number[]>} */
const linksByShape = new Map();

/** @param {Shape} shape */
function linkLeaves(shape) {
  let links = linksByShape.get(shape);
  if (!links) {
    links = leavesOf(shape).flatMap((leaf, index) =>
      ["reference", "pointer"].includes(leaf.shape.kind) ? [index] : [],
    );
    linksByShape.set(shape, links);
  }
  return links;
}

/**
 * @param {Thing} thing
 * @param {(id: number) => void} visit Is also given 0 for null.
 */
function eachLink(thing, visit) {
  const { shape, values } = thing;
  const links = linkLeaves(shape);
  const end = shape.kind === "frame" ? shape.leafCount : values.length;
  for (let first = 0; links.length && first < end; first += shape.leafCount) {
    for (const leaf of links) {
      const value = values[first + leaf];
      if (typeof value !== "string") visit(typeof value === "number" ? value : value[0]);
    }
  }
}

/**
 * For each id, the first of the reasons above that holds.
 * @param {Thing[]} existing
 */
export function findReach(existing) {
  const reach = new Uint8Array(things.length);
  const roots = existing.filter((thing) => !thing.size);
  /**
   * @param {number[]} ids
   * @param {number} reason
   */
  function spread(ids, reason) {
    /** @type {number[]} */
    const work = [];
    const visit = (/** @type {number} */ id) => {
      if (!id || reach[id]) return;
      reach[id] = reason;
      work.push(id);
    };
    ids.forEach(visit);
    for (const id of work) eachLink(things[id], visit);
  }
  spread(
    roots.map((root) => root.id),
    BY_VARIABLE,
  );
  spread(things[0].holds, BY_LIBRARY);
  spread(
    roots.flatMap((root) => root.holds),
    BY_TEMPORARY,
  );
  return reach;
}
