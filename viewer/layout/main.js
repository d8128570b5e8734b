// The page of `vitro layout`: a list of types, and the chosen one's bytes as a picture and a table.
import { counted, html, pageData, themeButton } from "#viewer/common/dom.js";
import { partsOf } from "#viewer/layout/parts.js";
import { classOf, drawPicture } from "#viewer/layout/picture.js";

/** @typedef {import("#viewer/layout/parts.js").Layout} Layout */
/** @typedef {import("#viewer/layout/parts.js").Part} Part */

/** @type {{assembly: string, types: Layout[], missing: string[]}} */
const data = pageData();
const main = html("main");

/** @param {Part[]} parts */
function drawTable(parts) {
  const headings = ["Offset", "Size", "Field", "Type", "Note"].map((name) => html("th", { scope: "col" }, name));
  const rows = parts.map((part, index) =>
    html(
      "tr",
      { "data-part": index },
      html("td", {}, String(part.offset)),
      html("td", {}, String(part.size)),
      html(
        "td",
        { style: `padding-left: ${part.path.length * 1.2 - 0.6}em` },
        html("i", { class: `swatch ${classOf(part)}` }),
        part.path.at(-1),
      ),
      html("td", {}, part.type),
      html("td", { class: "muted" }, part.remark),
    ),
  );
  return html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, rows));
}

/** @param {Layout} layout */
function describeSize(layout) {
  const padding = layout.padding ? `${layout.padding} of padding` : "no padding";
  const nested = layout.nested_padding ? `, ${layout.nested_padding} more inside nested structs` : "";
  return `${counted(layout.size, "byte")}${layout.header ? " on the heap" : ""}, ${padding}${nested}`;
}

/** @param {Layout} layout */
function drawType(layout) {
  const parts = partsOf(layout);
  return [
    html("h2", {}, html("span", { class: "keyword" }, layout.kind), ` ${layout.label}`),
    html("p", { class: "size" }, layout.size > 0 && describeSize(layout)),
    html(
      "ul",
      {},
      layout.notes.map((note) => html("li", {}, note)),
    ),
    html("div", { class: "views" }, parts.length ? [drawPicture(parts, layout.header), drawTable(parts)] : []),
  ];
}

/**
 * @param {Layout} layout
 * @param {number} index
 */
function drawLink(layout, index) {
  const waste = layout.padding + layout.nested_padding;
  const saving = layout.smaller_order ? `, could be ${layout.smaller_order.size}` : "";
  const summary = `${counted(layout.size, "byte")}${waste ? `, ${waste} wasted` : ""}${saving}`;
  return html("a", { href: `#${index}` }, layout.label, html("small", { class: "muted" }, summary));
}

const links = data.types.map(drawLink);

/** @param {string} text */
function filterTypes(text) {
  data.types.forEach(({ name, label }, index) => {
    links[index].hidden = !`${name} ${label}`.toLowerCase().includes(text.trim().toLowerCase());
  });
}

function showChosen() {
  const wanted = Number(location.hash.slice(1));
  const chosen = data.types[wanted] ? wanted : 0;
  links.forEach((link, index) => link.setAttribute("aria-current", String(index === chosen)));
  main.replaceChildren(...(data.types.length ? drawType(data.types[chosen]) : ["No type here has fields."]));
}

/** Lights up a part in the picture and the table alike. @param {Event} event */
function pointAt({ target }) {
  const part = target instanceof Element ? target.closest("[data-part]")?.getAttribute("data-part") : null;
  for (const element of main.querySelectorAll(".pointed")) element.classList.remove("pointed");
  for (const element of main.querySelectorAll(`[data-part="${part}"]`)) element.classList.add("pointed");
}

const search = html("input", {
  type: "search",
  placeholder: "Find a type",
  "aria-label": "Find a type",
  oninput: (event) => filterTypes(event.target.value),
});

document.body.append(
  html("header", { class: "bar" }, html("h1", {}, `Layouts in ${data.assembly}`), themeButton()),
  ...data.missing.map((name) => html("p", { class: "notice" }, `${name} was not found, so some types are left out.`)),
  html("div", { class: "columns" }, links.length > 1 && html("nav", {}, search, links), main),
);
main.addEventListener("pointerover", pointAt);
addEventListener("hashchange", showChosen);
showChosen();
