// Draws the diagram that the engine has laid out from the code map.

import { call } from "../api.js";
import { h, show, svg } from "../dom.js";
import { count } from "../format.js";
import { empty, facts, loading, segments, showError } from "../parts.js";

const margin = 12;
// A drawing up to this wide has room for its cards' details.
const narrow = 1700;

export async function architectureTab(root, { id, signal }) {
  async function load(fresh) {
    try {
      const drawing = await call("drawing", { project: id, signal, fresh });
      show(root, drawing, (d) => d ? figure(d) : loading("Mapping the code…"));
    } catch (error) {
      showError(root, error, () => load(true));
    }
  }
  root.append(loading());
  await load(false);
  await load(true);
}

function figure(d) {
  if (!d.nodes?.length) return empty("file", "No code to draw", "The code map found no source files in a language that it reads.");
  const lines = d.languages.reduce((total, language) => total + language.lines, 0);
  const picture = draw(d);
  const zoom = picture.viewBox.baseVal.width > narrow ? "outline" : "details";
  const frame = h("div.panel.drawing", { tabindex: 0, role: "group", "aria-label": d.title, "data-zoom": zoom }, picture);
  // Where the drawing is wider than the page, start at its first card.
  const centre = () => {
    const [card, view] = [picture.querySelector(".first"), frame].map((e) => e.getBoundingClientRect());
    frame.scrollLeft += card.x + card.width / 2 - view.x - view.width / 2;
  };
  new ResizeObserver(centre).observe(frame);
  return [
    h("div.intro.toolbar", facts(count(lines, "line"), d.languages.slice(0, 3).map((l) => l.name).join(", "),
      d.endpoints && count(d.endpoints, "endpoint"), d.models && count(d.models, "model")),
      segments("Zoom", [["outline", "Outline"], ["details", "Details"]], zoom, (value) => {
        frame.dataset.zoom = value;
        centre();
      })),
    frame,
    h("p.muted.caption", d.note),
  ];
}

function draw({ bands, nodes, edges }) {
  const [left, top] = [Math.min(...bands.map((b) => b.x)) - margin, Math.min(...bands.map((b) => b.y)) - margin - 40];
  const width = Math.max(...bands.map((b) => b.x + b.width)) + margin - left;
  const height = Math.max(...bands.map((b) => b.y + b.height)) + margin - top;
  const box = ({ x, y, width, height }) => ({ x, y, width, height });
  const first = nodes.reduce((highest, node) => node.y < highest.y ? node : highest);
  const arrows = (edges ?? []).map((edge) => ({ edge, ...arrow(edge, edges, nodes) }));

  const highlight = (id) => () => {
    picture.classList.toggle("focused", Boolean(id));
    for (const { edge, line, label } of arrows) for (const part of [line, label]) part.classList.toggle("near", edge.from === id || edge.to === id);
  };
  const picture = svg("svg", { viewBox: `${left} ${top} ${width} ${height}` },
    svg("marker", { id: "head", viewBox: "0 0 10 10", refX: 9, refY: 5, markerWidth: 6, markerHeight: 6, orient: "auto" }, svg("path", { d: "M0 0L10 5L0 10z" })),
    bands.map((band) => svg("g.band", svg("rect", { ...box(band), rx: 16 }), svg("text", { x: band.x + 8, y: band.y - 10 }, band.label))),
    arrows.map((a) => a.line),
    nodes.map((node) => svg(node === first ? "foreignObject.first" : "foreignObject", box(node),
      h("div.node", { "data-role": node.role, title: node.lines?.join("\n"), tabindex: 0, onpointerenter: highlight(node.id), onpointerleave: highlight(), onfocus: highlight(node.id), onblur: highlight() },
        h("strong", node.title.split(/(?<=\/)/).map((part) => [part, h("wbr")])), node.lines?.map((line) => h("p", line))))),
    arrows.map((a) => a.label));
  picture.style.setProperty("--width", `${width}px`);
  return picture;
}

// Arrows that share a side of a card are spread along it, in the order of their other ends.
function arrow(edge, edges, nodes) {
  const node = (id) => nodes.find((n) => n.id === id);
  const port = (own, other) => {
    const sharing = edges.filter((e) => e[own] === edge[own]).sort((a, b) => node(a[other]).x - node(b[other]).x);
    return node(edge[own]).x + node(edge[own]).width * (sharing.indexOf(edge) + 1) / (sharing.length + 1);
  };
  const [from, to] = [node(edge.from), node(edge.to)];
  const [x1, y1, x2, y2] = [port("from", "to"), from.y + from.height, port("to", "from"), to.y - 2];
  const middle = (y1 + y2) / 2;
  const bend = Math.min(150, middle - y1); // the layout keeps cards clear of a line that is nearly straight
  return {
    line: svg("path.edge", { d: `M${x1} ${y1}C${x1} ${y1 + bend} ${x2} ${y2 - bend} ${x2} ${y2}`, "marker-end": "url(#head)" }),
    label: svg("text.label", { x: (x1 + x2) / 2, y: middle + 5 }, edge.label),
  };
}
