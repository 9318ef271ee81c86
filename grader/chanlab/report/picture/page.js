// Stepping, and the panel that shows one step's source and state.

const AROUND = 4; // lines of source on each side
const MOST_THINGS = 60; // in a group, besides those that the step changes
const GROUPS = ["Variables", "Channels", "Locks and counters", "Goroutines", "Threads"];

let layout;
let current = data.failing_row;

function showSource(row) {
  const file = data.files[row.file];
  const near = Object.entries(file?.lines ?? {}).filter(
    ([at]) => Math.abs(at - row.line) <= AROUND,
  );
  const indent = Math.min(
    ...near.map(([, line]) => (line.trim() ? line.search(/[^ ]/) : Infinity)),
  );
  const lines = near.map(([at, line]) => {
    const look = Number(at) === row.line ? `here ${row.tone}` : "";
    return html("div", look, html("span", "quiet", at), html("code", "", line.slice(indent)));
  });
  const heading = file ? [html("h2", "", where(row), file.own ? "" : " (not your code)")] : [];
  byId("source").replaceChildren(...heading, html("div", "listing", ...lines));
}

function stateLine(thing, state, changed) {
  const name = html("th", "", thing.name);
  if (thing.colour !== null) name.prepend(html("i", `swatch lock${thing.colour % LOCK_COLOURS}`));
  const cells = state.cells.map((cell) =>
    html("code", cell === null ? "cell" : "cell full", cell ?? ""),
  );
  return html(
    "tr",
    changed ? "changed" : "",
    name,
    html("td", state.look, state.words, " ", ...cells),
  );
}

function showState(row) {
  const states = Object.assign({}, ...data.rows.slice(0, current + 1).map((one) => one.changes));
  const tables = GROUPS.flatMap((group) => {
    const known = Object.keys(states).filter((index) => data.things[index].group === group);
    const wanted = known.filter((index) => layout.shown(data.things[index]));
    const listed = wanted.filter((index, rank) => rank < MOST_THINGS || index in row.changes);
    if (!listed.length) return [];
    const lines = listed.map((at) => stateLine(data.things[at], states[at], at in row.changes));
    const rest = known.length > listed.length ? ` (${listed.length} of ${known.length})` : "";
    return [html("h2", "", group, rest), html("table", "", ...lines)];
  });
  byId("state").replaceChildren(...tables);
}

function bringIntoView(row) {
  const box = byId("diagram");
  const bottom = current === layout.rows.at(-1) ? layout.height : layout.y(current) + 2 * ROW;
  const tall = box.clientHeight - byId("lanes").offsetHeight;
  box.scrollTop = clamp(box.scrollTop, bottom - tall, layout.y(current) - ROW);
  const x = layout.xs.get(row.lane);
  if (x) box.scrollLeft = clamp(box.scrollLeft, x + layout.label - box.clientWidth, x - 60);
}

function goTo(index) {
  current = index ?? current;
  const row = data.rows[current];
  const rank = layout.rows.indexOf(current);
  Object.assign(byId("slider"), { max: layout.rows.length - 1, value: rank });
  byId("position").textContent = `step ${rank + 1} of ${layout.rows.length}, at ${row.time}`;
  byId("step").replaceChildren(html("b", "", row.who || row.code), " ", row.note);
  byId("step").className = row.tone;
  showSource(row);
  showState(row);
  bringIntoView(row);
  draw(layout, current);
}

function step(way, wanted = () => true) {
  const ahead = layout.rows.filter(
    (index) => (index - current) * way > 0 && wanted(data.rows[index]),
  );
  goTo(ahead.at(way > 0 ? 0 : -1));
}

function leap(rows) {
  goTo(layout.rows[clamp(layout.rows.indexOf(current) + rows, 0, layout.rows.length - 1)]);
}

function arrange() {
  layout = layOut(byId("everything").checked);
  drawLanes(layout);
  goTo(layout.rows.find((index) => index >= current) ?? layout.rows.at(-1));
}

// Keys that scroll are taken over only in the diagram, so that the rest can still be scrolled.
function onKey(event) {
  const wanted = event.shiftKey ? (row) => row.own : undefined;
  const anywhere = { ArrowLeft: () => step(-1, wanted), ArrowRight: () => step(1, wanted) };
  const inDiagram = {
    ArrowUp: anywhere.ArrowLeft,
    ArrowDown: anywhere.ArrowRight,
    PageUp: () => leap(-10),
    PageDown: () => leap(10),
    Home: byId("first").onclick,
    End: byId("last").onclick,
  };
  const action = anywhere[event.key] ?? (event.target === byId("diagram") && inDiagram[event.key]);
  if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
}

if (data.rows.length) {
  byId("player").hidden = false;
  byId("more").hidden = !data.left_out;
  byId("more").lastChild.textContent = `Show ${data.left_out}`;
  byId("everything").onchange = arrange;
  byId("first").onclick = () => goTo(layout.rows[0]);
  byId("back").onclick = () => step(-1);
  byId("forward").onclick = () => step(1);
  byId("last").onclick = () => goTo(data.failing_row);
  byId("slider").oninput = (event) => goTo(layout.rows[event.target.value]);
  byId("diagram").onscroll = () => draw(layout, current);
  byId("canvas").onclick = (event) => {
    const y = event.clientY - byId("canvas").getBoundingClientRect().top;
    goTo(layout.rows[Math.floor(y / ROW)]);
  };
  for (const button of document.querySelectorAll(".card button"))
    button.onclick = () => {
      current = Number(button.value);
      byId("everything").checked ||= data.rows[current].minor;
      arrange();
    };
  document.onkeydown = onKey;
  arrange();
  new ResizeObserver(arrange).observe(byId("diagram"));
  byId("diagram").focus({ preventScroll: true, focusVisible: false });
} else {
  document.querySelector("details").open = true;
}
