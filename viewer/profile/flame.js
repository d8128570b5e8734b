// The tree of calls through the user's code as a flame graph, with callers above and the types that they make below.
import { html } from "#viewer/common/dom.js";
import { OUTSIDE, figure, percent, placeName, typeName } from "#viewer/profile/model.js";

/** @typedef {import("#viewer/profile/model.js").View} View */
/**
 * @typedef {object} Flame
 * @property {string} name
 * @property {number} value
 * @property {Flame | null} parent
 * @property {Map<string, Flame>} children
 * @property {import("#viewer/profile/model.js").Site} [site] Of a type.
 */

const NARROWEST = 0.002;
const ROW_HEIGHT = 24;

/**
 * @param {Flame} parent
 * @param {string} key
 * @returns {Flame}
 */
function childOf(parent, key, name = key) {
  const child = parent.children.get(key) ?? { name, value: 0, parent, children: new Map() };
  parent.children.set(key, child);
  return child;
}

/**
 * The lines of one method are one frame.
 * @param {View} view
 */
function treeOf({ profile, measure, includes }) {
  /** @type {Flame} */
  const root = { name: "All", value: 0, parent: null, children: new Map() };
  /** @type {Flame[]} */
  const byCall = [];
  for (const { caller, frame } of profile.calls)
    byCall.push(childOf(caller === null ? root : byCall[caller], profile.frames[frame].method));
  for (const path of profile.paths) {
    const site = profile.sites[path.site];
    if (!includes(site)) continue;
    const caller = path.call === null ? childOf(root, OUTSIDE) : byCall[path.call];
    const leaf = childOf(caller, `${path.site}`, typeName(site));
    leaf.site = site;
    for (let /** @type {Flame | null} */ flame = leaf; flame; flame = flame.parent) flame.value += path[measure];
  }
  return root;
}

/** @param {View} view */
export function flameView(view) {
  const root = treeOf(view);
  if (!root.value) return html("p", { class: "empty" }, "Nothing of this kind was allocated.");
  const graph = html("div", { id: "flame" });
  const status = html("p", { id: "flame-status", role: "status" }, "Click a method to zoom, or a type for its line.");

  /**
   * @param {Flame} flame
   * @param {number} depth
   * @param {number} left
   * @param {number} width
   * @returns {HTMLElement}
   */
  function addFrame(flame, depth, left, width) {
    const { site } = flame;
    const name = site ? `${flame.name} at ${placeName(site)}` : flame.name;
    const title = `${name}: ${figure(view.measure, flame.value)} (${percent(flame.value, root.value)})`;
    const tell = () => (status.textContent = title);
    const attributes = {
      class: site ? `frame kind ${site.kind}` : "frame method",
      style: `top: ${depth * ROW_HEIGHT}px; left: ${100 * left}%; width: ${100 * width}%`,
      title,
      onclick: () => (site ? view.showLine(site) : zoom(flame).focus()),
      onmouseenter: tell,
      onfocus: tell,
    };
    return graph.appendChild(html("button", attributes, flame.name));
  }

  /**
   * @param {Flame} top
   * @returns {HTMLElement}
   */
  function zoom(top) {
    graph.replaceChildren();
    const above = [];
    for (let flame = top.parent; flame; flame = flame.parent) above.unshift(flame);
    above.forEach((flame, depth) => addFrame(flame, depth, 0, 1).classList.add("above"));
    const topFrame = addFrame(top, above.length, 0, 1);
    const waiting = [{ flame: top, depth: above.length + 1, left: 0 }];
    for (const { flame, depth, left } of waiting) {
      let start = left;
      for (const child of [...flame.children.values()].sort((first, second) => second.value - first.value)) {
        if (child.value / top.value < NARROWEST) break;
        addFrame(child, depth, start, child.value / top.value);
        waiting.push({ flame: child, depth: depth + 1, left: start });
        start += child.value / top.value;
      }
    }
    graph.style.height = `${waiting[waiting.length - 1].depth * ROW_HEIGHT}px`;
    return topFrame;
  }

  zoom(root);
  return html("section", { class: "padded" }, status, graph);
}
