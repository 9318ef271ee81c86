// Draws the part of the diagram that is in view. model.py describes the data.
// Text from the data reaches the page only through textContent.
// biome-ignore lint/suspicious/noRedundantUseStrict: This and page.js are one script, not modules.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

const ROW = 44; // pixels
const LOCK_COLOURS = 4;

function html(tag, className = "", ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

function svg(tag, className, attributes, words = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries({ class: className, ...attributes }))
    element.setAttribute(name, value);
  element.textContent = words;
  return element;
}

function placed(element, left, top, room) {
  Object.assign(element.style, { left: `${left}px`, top: `${top}px`, maxWidth: `${room}px` });
  return element;
}

const where = (row) => (row.file === null ? "" : `${data.files[row.file].name}:${row.line}`);

// Where everything goes, for one width of window and one choice of what to show.
// biome-ignore lint/correctness/noUnusedVariables: page.js calls it.
function layOut(everything) {
  const shown = (one) => everything || !one.minor;
  const lanes = data.lanes.filter(shown);
  const rows = []; // indexes of those shown
  const above = data.rows.map((row, index) => (shown(row) ? rows.push(index) - 1 : rows.length));
  const view = byId("diagram").clientWidth;
  const crowded = lanes.length > 10; // then a label goes on whichever side has room
  const margin = view < 500 ? 64 : 96;
  const label = Math.min(330, view * 0.55);
  const beyond = crowded ? 16 : label; // the last lane
  const pitch = clamp((view - margin - beyond) / (lanes.length - 1), crowded ? 13 : 36, 400);
  const width = Math.max(view, margin + pitch * (lanes.length - 1) + beyond);
  const xs = new Map(lanes.map((lane, index) => [lane.number, margin + index * pitch]));
  const y = (at) => {
    const index = Math.floor(at);
    if (index >= data.rows.length) return rows.length * ROW;
    return (above[index] + (shown(data.rows[index]) ? at - index : 0)) * ROW;
  };
  const cycle = data.arrows.filter((arrow) => arrow.kind === "waits");
  const depth = (arrow) =>
    // of its loop, below the last row
    arrow.label ? 24 * (cycle.indexOf(arrow) + 1) : arrow.source < arrow.target ? 18 : 30;
  const height = rows.length * ROW + 14 + Math.max(0, ...cycle.map(depth));
  return { shown, lanes, rows, pitch, label, width, height, xs, y, depth };
}

// biome-ignore lint/correctness/noUnusedVariables: page.js calls it.
function drawLanes({ lanes, pitch, width, height, xs }) {
  const heads = lanes.map((lane, index) => {
    const name = html("b", "", pitch < 34 ? lane.number || "t" : lane.name);
    const head = html("div", lane.own ? "own" : "", name, pitch < 34 ? "" : lane.function);
    head.title = `${lane.name} ${lane.function}`;
    const room = index < lanes.length - 1 ? pitch - 4 : 200;
    return placed(head, xs.get(lane.number) - 10, 0, pitch < 34 ? 20 : room);
  });
  byId("lanes").replaceChildren(...heads);
  byId("diagram").classList.toggle("crowded", pitch < 34);
  byId("lanes").style.width = byId("canvas").style.width = `${width}px`;
  byId("canvas").style.height = `${height}px`;
}

function barShapes(bar, { xs, y, pitch }, viewTop) {
  const [x, top, bottom] = [xs.get(bar.lane), y(bar.start), y(bar.end)];
  if (bar.kind === "alive") return [svg("path", "alive", { d: `M${x},${top}V${bottom}` })];
  const held = bar.kind === "held";
  const width = held ? (pitch < 70 ? 3 : 14) : pitch < 34 ? 5 : 9;
  const left = held
    ? x - (pitch < 34 ? 2 : 7) - (width + 1) * (Math.min(bar.depth, 2) + 1)
    : x - width / 2;
  const look = held ? `held lock${bar.colour % LOCK_COLOURS}` : bar.kind;
  const shape = svg("rect", look, { x: left, y: top, width, height: bottom - top, rx: 3 });
  shape.append(svg("title", "", {}, held ? `holds ${bar.label}` : bar.label));
  const start = Math.max(top, viewTop) + 5; // so that a long bar's name stays in view
  const letters = Math.floor((bottom - start) / 6.2);
  if (width < 14 || letters < Math.min(bar.label.length, 4)) return [shape];
  const name = bar.label.length > letters ? `…${bar.label.slice(1 - letters)}` : bar.label;
  const transform = `translate(${left + 3.5},${start}) rotate(90)`;
  return [shape, svg("text", "lock-name", { transform }, name)];
}

// An arrow crosses the lanes in the gap between two rows, where no text is.
function route(arrow, { xs, y, depth, pitch }, viewTop) {
  const [x1, x2] = [xs.get(arrow.source), xs.get(arrow.target)];
  const [y1, y2] = [y(arrow.start), y(arrow.end)];
  const way = x2 < x1 ? -1 : 1;
  const middle = (x1 + x2) / 2;
  if (arrow.kind === "waits") {
    const low = y1 + depth(arrow);
    return {
      d: `M${x1 + 5},${y1}V${low}H${x2 - 5}V${y2}`,
      x: x1 === x2 ? x1 + 90 : middle,
      y: low,
    };
  }
  if (arrow.kind === "race") {
    const at = Math.floor(clamp(viewTop + 2 * ROW, (y1 + y2) / 2, y2) / ROW) * ROW;
    return { d: `M${x1},${y1}L${x2},${y2}`, x: x1 + ((x2 - x1) * (at - y1)) / (y2 - y1), y: at };
  }
  // One from a blocked sender starts in a gap, which an arrow from the row above may be using.
  const fromBar = y1 % ROW === 0;
  const gap = fromBar ? y1 + 4 : y1 + ROW / 2;
  const side = x2 - way * Math.min(13, pitch / 2);
  const leave = `M${x1},${y1}Q${x1},${gap} ${x1 === x2 ? side : x1 + way * 6},${gap}`;
  const turn = x1 === x2 ? "" : `H${side - way * 6}Q${side},${gap} ${side},${gap + 5}`;
  const arrive = y2 <= gap ? `H${x2 - way * 5}` : `${turn}V${y2 - 13}L${x2 - way * 5},${y2 - 5}`;
  const x = x1 === x2 ? x1 + 40 : fromBar ? (x1 + middle) / 2 : middle;
  return { d: leave + arrive, x, y: fromBar ? y1 : gap };
}

function rowLabel(row, top, { xs, width, pitch, label }, viewLeft) {
  if (row.lane === null)
    return placed(html("div", `across ${row.tone}`, row.code), viewLeft + 10, top, width - 20);
  const note = html("div", "note", html("span", "quiet", where(row)), " ", row.note);
  const text = html("div", `label ${row.tone}`, html("code", "", row.code), note);
  const [x, most] = [xs.get(row.lane), Math.max(pitch, label) + 100];
  if (width - x >= label - 1) return placed(text, x + 15, top, Math.min(width - x - 19, most));
  text.classList.add("leftward");
  return placed(text, x - 12, top, Math.min(x - viewLeft - 16, most));
}

// biome-ignore lint/correctness/noUnusedVariables: page.js calls it.
function draw(layout, current) {
  const { xs, y, rows, width } = layout;
  const { scrollTop, scrollLeft, clientHeight } = byId("diagram");
  const [from, to] = [scrollTop - 2 * ROW, scrollTop + clientHeight + 2 * ROW];
  const inView = (one) => y(one.start) <= to && y(one.end) >= from;
  const shapes = [svg("rect", "current", { x: 0, y: y(current), width, height: ROW })];
  const labels = [];

  if (xs.has(0)) shapes.push(svg("path", "timers", { d: `M${xs.get(0)},0V${rows.length * ROW}` }));
  const bars = data.bars.filter((bar) => xs.has(bar.lane) && inView(bar));
  bars.sort((a, b) => (b.kind === "alive") - (a.kind === "alive"));
  for (const bar of bars) shapes.push(...barShapes(bar, layout, scrollTop));

  for (const arrow of data.arrows) {
    if (!xs.has(arrow.source) || !xs.has(arrow.target) || !inView(arrow)) continue;
    const path = route(arrow, layout, scrollTop);
    const active = [arrow.start, arrow.end].includes(current + 0.5) ? "active" : "";
    shapes.push(svg("path", `arrow ${arrow.kind} ${active}`, { d: path.d }));
    const pill = html("div", `pill ${arrow.kind}`, arrow.label);
    const room = arrow.kind === "message" ? clamp(layout.pitch - 40, 90, 260) : 300;
    const half = Math.min(arrow.label.length * 3.4 + 8, room / 2);
    if (arrow.label) labels.push(placed(pill, clamp(path.x, half, width - half), path.y, room));
  }

  const first = Math.max(Math.floor(from / ROW), 0);
  const top = Math.ceil(scrollTop / ROW);
  rows.slice(first, Math.ceil(to / ROW)).forEach((index, offset) => {
    const row = data.rows[index];
    const middle = y(index + 0.5);
    const rule = { d: `M0,${middle}H${width}` };
    if (row.lane === null) shapes.push(svg("path", `rule ${row.tone}`, rule));
    else
      shapes.push(svg("circle", `dot ${row.tone}`, { cx: xs.get(row.lane), cy: middle, r: 5.5 }));
    if (row.lane === null ? row.tone !== "failure" : first + offset === top)
      labels.push(placed(html("div", "time", row.time), scrollLeft + 2, middle, 120));
    labels.push(rowLabel(row, middle, layout, scrollLeft));
  });
  byId("drawing").replaceChildren(...shapes);
  byId("labels").replaceChildren(...labels);
}
