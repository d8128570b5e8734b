// SVG that is described anew at each step, and drawn by changing the elements of the step before. The browser then
// styles and lays out only what differs.
import { svg } from "#viewer/common/dom.js";

/**
 * @typedef {object} Sketch
 * @property {keyof SVGElementTagNameMap} tag
 * @property {Record<string, string | number | false | undefined>} attributes False and undefined set nothing.
 * @property {(Sketch | string)[]} children
 */

/** @typedef {Sketch | string | false | undefined} Child */

/**
 * @param {Sketch["tag"]} tag
 * @param {Sketch["attributes"]} attributes
 * @param {(Child | Child[])[]} children
 * @returns {Sketch}
 */
export function sketch(tag, attributes = {}, ...children) {
  return { tag, attributes, children: /** @type {Sketch["children"]} */ (children.flat().filter(Boolean)) };
}

/**
 * @param {Sketch | string} wanted
 * @returns {Node}
 */
function create(wanted) {
  if (typeof wanted === "string") return new Text(wanted);
  return svg(wanted.tag, wanted.attributes, wanted.children.map(create));
}

/**
 * @param {Element} element
 * @param {Sketch["attributes"]} drawn
 * @param {Sketch["attributes"]} wanted
 */
function updateAttributes(element, drawn, wanted) {
  for (const name in drawn) if (!(name in wanted)) element.removeAttribute(name);
  for (const name in wanted) {
    const value = wanted[name];
    if (value === drawn[name]) continue;
    if (value === undefined || value === false) element.removeAttribute(name);
    else element.setAttribute(name, String(value));
  }
}

/**
 * Children are paired by their places.
 * @param {Node} parent
 * @param {Sketch["children"]} drawn
 * @param {Sketch["children"]} wanted
 */
function updateChildren(parent, drawn, wanted) {
  let node = parent.firstChild;
  for (let index = 0; index < Math.max(drawn.length, wanted.length); index++) {
    const [before, after, next] = [drawn[index], wanted[index], node?.nextSibling ?? null];
    if (!node) parent.appendChild(create(after));
    else if (!after) node.remove();
    else if (before !== after) update(node, before, after);
    node = next;
  }
}

/**
 * @param {ChildNode} node
 * @param {Sketch | string} drawn
 * @param {Sketch | string} wanted
 */
function update(node, drawn, wanted) {
  if (typeof drawn === "string" && typeof wanted === "string") {
    node.nodeValue = wanted;
  } else if (typeof drawn === "string" || typeof wanted === "string" || drawn.tag !== wanted.tag) {
    node.replaceWith(create(wanted));
  } else {
    updateAttributes(/** @type {Element} */ (node), drawn.attributes, wanted.attributes);
    updateChildren(node, drawn.children, wanted.children);
  }
}

/** @type {Map<Element, Sketch[]>} */
const drawnIn = new Map();

/**
 * Makes the sketch all that the holder has. What other code changes in it must be changed back first.
 * @param {Element} holder
 * @param {Sketch} wanted
 */
export function render(holder, wanted) {
  updateChildren(holder, drawnIn.get(holder) ?? [], [wanted]);
  drawnIn.set(holder, [wanted]);
}
