// A step as an SVG file that needs no style sheet.
import { html, svg } from "#viewer/common/dom.js";

const PROPERTIES = ["fill", "fill-opacity", "stroke", "stroke-width", "stroke-dasharray", "opacity"];
const TEXT_PROPERTIES = ["font-family", "font-size", "font-style", "font-weight", "text-anchor", "letter-spacing"];

/**
 * @param {Element} original
 * @returns {Element}
 */
function copyWithStyle(original) {
  const copy = document.createElementNS(original.namespaceURI, original.tagName === "svg" ? "g" : original.tagName);
  const style = getComputedStyle(original);
  for (const { name, value } of original.tagName === "svg" ? [] : original.attributes)
    if (!/^(class|tabindex|role|aria-.*|data-.*)$/.test(name)) copy.setAttribute(name, value);
  const isText = ["text", "tspan"].includes(original.tagName);
  if (!["g", "svg", "title"].includes(original.tagName))
    for (const name of isText ? ["fill", ...TEXT_PROPERTIES] : PROPERTIES)
      copy.setAttribute(name, style.getPropertyValue(name));
  for (const child of original.childNodes)
    copy.append(child instanceof Element ? copyWithStyle(child) : child.cloneNode());
  return copy;
}

/**
 * @param {string} name
 * @param {string} caption
 * @param {SVGSVGElement} picture
 * @param {SVGSVGElement} [strip] Is drawn beneath.
 */
export function saveSvg(name, caption, picture, strip) {
  const box = picture.viewBox.baseVal;
  const width = Math.max(box.width, strip ? strip.getBBox().x + strip.getBBox().width + 16 : 0);
  const height = box.height + (strip ? strip.height.baseVal.value + 8 : 0);
  const paper = svg("rect", { width, height, fill: getComputedStyle(document.body).backgroundColor });
  const beneath = strip && svg("g", { transform: `translate(0 ${box.height + 8})` }, copyWithStyle(strip));
  const root = svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}` },
    svg("title", {}, caption),
    paper,
    copyWithStyle(picture),
    beneath,
  );
  root.setAttributeNS("http://www.w3.org/XML/1998/namespace", "xml:space", "preserve");
  // XML cannot hold control characters, which an exception's message may have.
  const text = new XMLSerializer().serializeToString(root).replace(/\p{Cc}/gu, " ");
  const href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
