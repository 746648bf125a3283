
// Draws the part of a layout that is in view. Text reaches the screen through fillText alone.

const GUTTER = 112;
const HEADER = 30;
const NARROWEST_LANE = 130;
const FONT = "12px system-ui, sans-serif";
const TALLEST_ELEMENT = 8_000_000; // Browsers cap an element's height; beyond this, scrolling is scaled.
const OTHERS = "(other hosts)";

const element = id => document.getElementById(id);
const scroller = element("scroller");
const view = { layout: layOut([]), lanes: new Map(), selected: undefined, matches: [], matched: new Set() };
const palette = new Map();
const kindOf = event => (event.kind === "connection" ? "state" : event.kind);

const viewHeight = () => scroller.clientHeight - HEADER;
const scrollScale = () => Math.max(1, (view.layout.height - viewHeight()) / (TALLEST_ELEMENT - viewHeight()));
const viewTop = () => scroller.scrollTop * scrollScale();
const centreOn = y => (scroller.scrollTop = (y - viewHeight() / 2) / scrollScale());
const laneWidth = () => Math.max(NARROWEST_LANE, (scroller.clientWidth - GUTTER) / (view.lanes.size + 1));
const laneX = host => GUTTER + laneWidth() * ((view.lanes.get(host) ?? view.lanes.get(OTHERS)) + 1);

function colour(tone) {
  if (!palette.has(tone)) palette.set(tone, getComputedStyle(document.body).getPropertyValue(`--${tone}`));
  return palette.get(tone);
}

function resize() {
  element("extent").style.height = `${Math.min(view.layout.height + HEADER, TALLEST_ELEMENT)}px`;
  element("extent").style.width = `${GUTTER + NARROWEST_LANE * (view.lanes.size + 1)}px`;
  element("diagram").style.width = `${scroller.clientWidth}px`;
  element("diagram").style.height = `${scroller.clientHeight}px`;
  draw();
}

function blank(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.textBaseline = "middle";
  pen.lineJoin = "round";
  return pen;
}

function box(pen, tone, x, y, width, height) {
  pen.fillStyle = colour(tone);
  pen.fillRect(x, y, width, height);
}

function stroke(pen, tone, width, points, dashes = []) {
  pen.strokeStyle = colour(tone);
  pen.lineWidth = width;
  pen.setLineDash(dashes);
  pen.beginPath();
  points.forEach(([x, y]) => pen.lineTo(x, y));
  pen.stroke();
  pen.setLineDash([]);
}

/** Writes the first line of a text, cut to fit, with a halo that keeps it legible over arrows. */
function write(pen, text, x, y, { tone = "ink", halo = "paper", align = "left", room = Infinity, bold = false }) {
  pen.font = bold ? `600 ${FONT}` : FONT;
  pen.textAlign = align;
  let line = text.slice(0, 400).split("\n", 1)[0];
  if (pen.measureText(line).width > room) {
    const letters = [...line];
    const cut = length => `${letters.slice(0, length).join("")}\u2026`;
    line = cut(Math.max(1, firstWhere([...letters.keys()], length => pen.measureText(cut(length)).width > room) - 1));
  }
  pen.strokeStyle = colour(halo);
  pen.lineWidth = 4;
  pen.strokeText(line, x, y);
  pen.fillStyle = colour(tone);
  pen.fillText(line, x, y);
}

function backdrop(event) {
  if (event.kind === "failure") return "alarm";
  if (event === view.selected) return "selected";
  return view.matched.has(event) ? "match" : "paper";
}

/** Whether a packet is the selected one, a repeat of it, or its answer. */
function sharesSelectedPsn({ psn, host, to }) {
  const chosen = view.selected;
  return chosen?.psn === psn && (host === chosen.host ? to === chosen.to : host === chosen.to && to === chosen.host);
}

function drawArrow(pen, packet, top) {
  const from = laneX(packet.host) - scroller.scrollLeft;
  const to = packet.to === null ? from : laneX(packet.to) - scroller.scrollLeft;
  const start = [from, packet.y - top + 7];
  const width = sharesSelectedPsn(packet) ? 2.6 : 1.2;
  if (packet.isLost) {
    const x = from + (to < from ? -0.75 : 0.75) * laneWidth();
    const y = start[1] + 4;
    stroke(pen, "failure", width, [start, [x, y]], [5, 3]);
    stroke(pen, "failure", 2, [[x - 5, y - 5], [x + 5, y + 5], [x, y], [x - 5, y + 5], [x + 5, y - 5]]);
    return;
  }
  const [x, y] = [to, packet.arrivalY - top];
  const bend = from === to ? [from + 36, (start[1] + y) / 2] : start;
  const angle = Math.atan2(y - bend[1], x - bend[0]);
  const barb = turn => [x - 8 * Math.cos(angle + turn), y - 8 * Math.sin(angle + turn)];
  stroke(pen, packet.kind, width, [start, bend, [x, y]]);
  stroke(pen, packet.kind, width + 0.4, [barb(0.4), [x, y], barb(-0.4)]);
}

function drawLabel(pen, event, y) {
  const halo = backdrop(event);
  const tone = event.isLost ? "failure" : kindOf(event);
  const bold = isFault(event);
  const width = scroller.clientWidth;
  if (!event.host) {
    write(pen, event.text, GUTTER + 10, y, { tone, halo, bold, room: width - GUTTER - 20 });
    return;
  }
  const x = laneX(event.host) - scroller.scrollLeft;
  const text = event.isPacket ? `${event.operation}  PSN ${event.psn}${event.isLost ? "  lost" : ""}` : event.text;
  const room = { left: x - GUTTER - 16, right: width - x - 16 };
  let side;
  if (event.isPacket) {
    side = event.to !== null && laneX(event.to) < laneX(event.host) ? "left" : "right";
  } else {
    // Notes keep to the outside, clear of the arrows, if they fit there.
    const [outside, inside] = room.left < room.right ? ["left", "right"] : ["right", "left"];
    pen.font = bold ? `600 ${FONT}` : FONT;
    side = pen.measureText(text.slice(0, 400)).width <= room[outside] ? outside : inside;
    box(pen, tone, x - 3.5, y - 3.5, 7, 7);
  }
  if (x < GUTTER || x > width) {
    // Its host is scrolled out of view, so say at the edge what happened there.
    const [edge, align, mark] = x < GUTTER ? [GUTTER + 8, "left", "\u2039"] : [width - 8, "right", "\u203a"];
    write(pen, `${mark} ${event.host}: ${text}`, edge, y, { tone, halo, bold, align, room: width / 2 });
  } else {
    const [offset, align] = side === "left" ? [-10, "right"] : [10, "left"];
    write(pen, text, x + offset, y - (event.isPacket ? 1 : 0), { tone, halo, bold, align, room: room[side] });
  }
}

function draw() {
  const pen = blank(element("diagram"));
  const { clientWidth: width, clientHeight: height } = scroller;
  const { rows, reach, pauses } = view.layout;
  const top = viewTop() - HEADER;
  const within = items => items.slice(
    firstWhere(items, item => item.y > top), firstWhere(items, item => item.y > top + height + ROW));
  const shown = within(rows);
  const lanes = [...view.lanes.keys()].map(host => [host, laneX(host) - scroller.scrollLeft]);

  shown.forEach(row => box(pen, backdrop(row), 0, row.y - top - ROW / 2, width, ROW));
  lanes.forEach(([, x]) => box(pen, "line", x - 1, 0, 2, height));
  within(pauses).forEach(({ y }) => stroke(pen, "line", 1, [[GUTTER, y - top], [width, y - top]], [2, 4]));
  for (let at = firstWhere(reach, y => y > top); at < rows.length && rows[at].y < top + height; at++) {
    if (rows[at].isPacket && rows[at].arrivalY > top) drawArrow(pen, rows[at], top);
  }
  shown.forEach(row => drawLabel(pen, row, row.y - top));
  if (rows.length === 0) write(pen, "No events to show.", GUTTER + 10, HEADER + ROW, { tone: "faint" });

  const margin = { tone: "faint", halo: "panel", align: "right", room: GUTTER - 10 };
  box(pen, "panel", 0, 0, GUTTER, height);
  shown.forEach(row => write(pen, microseconds(row.time), GUTTER - 8, row.y - top, margin));
  within(pauses).forEach(({ y, nanos }) =>
    write(pen, `+ ${duration(nanos)}`, GUTTER - 8, y - top, { ...margin, tone: "ink", bold: true }));
  box(pen, "panel", 0, 0, width, HEADER);
  lanes.forEach(([host, x]) =>
    write(pen, host, x, HEADER / 2, { halo: "panel", align: "center", bold: true, room: laneWidth() - 10 }));
  box(pen, "panel", 0, 0, GUTTER, HEADER);
  write(pen, "virtual \u00b5s", GUTTER - 8, HEADER / 2, margin);
  box(pen, "line", 0, HEADER - 1, width, 1);
  drawOverview();
}

function drawOverview() {
  const pen = blank(element("overview"));
  const { clientWidth: width, clientHeight: height } = element("overview");
  const scale = height / view.layout.height;
  const mark = (marked, tone, x) =>
    new Set(marked.map(event => Math.floor(event.y * scale))).forEach(y => box(pen, tone, x, y - 1, width / 2, 2));
  box(pen, "line", 0, viewTop() * scale - 2, width, viewHeight() * scale + 4);
  mark(view.layout.faults, "fault", 0);
  mark(view.matches, "packet", width / 2);
  if (failure) box(pen, "failure", 0, Math.min(failure.y * scale, height - 3), width, 3);
}
