
// Filters, search, selection and keys. Text enters the document through textContent and text nodes alone.

const KINDS = {
  packet: "Packets", ack: "ACKs", nak: "NAKs", post: "Posts", completion: "Completions",
  state: "States", operation: "Messages", program: "Notes", fault: "Faults",
};

function checkbox(parent, name, tone) {
  const input = Object.assign(document.createElement("input"), { type: "checkbox", checked: true, onchange: filter });
  const label = parent.appendChild(document.createElement("label"));
  label.style.color = `var(--${tone})`;
  label.append(input, name);
  return input;
}

const kindBoxes = new Map(Object.entries(KINDS).map(([kind, name]) => [kind, checkbox(element("kinds"), name, kind)]));
const hostBoxes = new Map(hosts.map(host => [host, checkbox(element("hosts"), host, "ink")]));
const ticked = boxes => new Set([...boxes.keys()].filter(key => boxes.get(key).checked));

/** Lays the chosen events out afresh, and keeps the reader's place. */
function filter() {
  const before = view.layout.rows;
  const anchor = isInView(view.selected) ? view.selected : before[firstWhere(before, row => row.y > viewTop())];
  const offset = anchor ? anchor.y - viewTop() : 0;
  const kinds = ticked(kindBoxes);
  const chosen = ticked(hostBoxes);
  const byKind = event => kinds.has(kindOf(event)) || (event.isLost && kinds.has("fault"));
  const byHost = event => !event.host || chosen.has(event.host) || chosen.has(event.to);
  const rows = events.filter(event => event === failure || (byKind(event) && byHost(event)));
  view.layout = layOut(rows);
  view.lanes = new Map([...chosen, ...(chosen.size < hosts.length ? [OTHERS] : [])].map((host, lane) => [host, lane]));

  const nearest = event => rows[firstWhere(rows, row => row.index >= event.index)] ?? rows.at(-1);
  view.selected &&= nearest(view.selected);
  element("counts").textContent = (rows.length < events.length ? `${count(rows.length)} of ` : "")
    + `${count(events.length)} events`
    + (trace.dropped > 0 ? `; ${count(trace.dropped)} earlier ones were dropped.` : "; none were dropped.");
  element("next-fault").disabled = view.layout.faults.length === 0;
  search();
  resize();
  if (anchor && rows.length > 0) scroller.scrollTop = (nearest(anchor).y - offset) / scrollScale();
  describeSelection();
}

function search() {
  const wanted = element("search").value.trim().toLowerCase();
  const matches = event => (event.searchText ??= `${event.host} ${event.text}`.toLowerCase()).includes(wanted);
  view.matches = wanted ? view.layout.rows.filter(matches) : [];
  view.matched = new Set(view.matches);
}

function isInView(event) {
  return event !== undefined && event.y > viewTop() + ROW / 2 && event.y < viewTop() + viewHeight() - ROW / 2;
}

function describeSelection() {
  const event = view.selected;
  const flight = event?.isPacket && !event.isLost ? ` (arrives ${duration(event.flightNanos)} later)` : "";
  element("detail").textContent = event ? `${microseconds(event.time)} \u00b5s  ${event.host}  ${event.text}${flight}` : "";
  const place = view.matched.has(event) ? `${count(view.matches.indexOf(event) + 1)} of ` : "";
  element("matches").textContent = element("search").value.trim() ? `${place}${count(view.matches.length)} found` : "";
  draw();
}

function select(event) {
  if (event) {
    view.selected = event;
    if (!isInView(event)) centreOn(event.y);
    const x = event.host ? laneX(event.host) - scroller.scrollLeft : GUTTER;
    if (x < GUTTER || x > scroller.clientWidth) scroller.scrollLeft += x - scroller.clientWidth / 2;
  }
  describeSelection();
}

/** Returns the event of a list that follows the selection, or precedes it. */
function neighbour(list, backwards) {
  const here = view.selected?.index ?? -1;
  return list[backwards ? firstWhere(list, event => event.index >= here) - 1 : firstWhere(list, event => event.index > here)];
}

const step = backwards => select(neighbour(view.layout.rows, backwards));
const cycle = (list, backwards) => select(neighbour(list, backwards) ?? list.at(backwards ? -1 : 0));

function toggleTheme() {
  document.documentElement.classList.toggle("dark");
  palette.clear();
  draw();
}

function tickHosts(checked) {
  hostBoxes.forEach(input => (input.checked = checked));
  filter();
}

const KEYS = new Map(Object.entries({
  "arrowdown": () => step(false),
  "arrowup": () => step(true),
  "j": () => step(false),
  "k": () => step(true),
  "home": () => select(view.layout.rows[0]),
  "end": () => select(view.layout.rows.at(-1)),
  "f": backwards => cycle(view.layout.faults, backwards),
  "n": backwards => cycle(view.matches, backwards),
  "x": () => select(failure),
  "a": () => kindBoxes.get("ack").click(),
  "t": toggleTheme,
  "/": () => element("search").select(),
}));

document.onkeydown = press => {
  const key = press.key.toLowerCase();
  if (key === "escape") {
    press.preventDefault();
    element("host-menu").open = false;
    scroller.focus();
  } else if (press.target === element("search")) {
    if (key === "enter") cycle(view.matches, press.shiftKey);
  } else if (KEYS.has(key) && press.target !== element("failure") && !(press.ctrlKey || press.metaKey || press.altKey)) {
    press.preventDefault();
    KEYS.get(key)(press.shiftKey);
  }
};
element("search").oninput = () => {
  search();
  if (view.matched.has(view.selected)) describeSelection();
  else cycle(view.matches, false);
};
element("extent").onclick = click => {
  const y = click.clientY - scroller.getBoundingClientRect().top - HEADER + viewTop();
  element("host-menu").open = false;
  view.selected = view.layout.rows[firstWhere(view.layout.rows, row => row.y + ROW / 2 > y)] ?? view.selected;
  describeSelection();
};
element("overview").onpointerdown = element("overview").onpointermove = pointer => {
  if (pointer.buttons !== 1) return;
  pointer.target.setPointerCapture(pointer.pointerId);
  centreOn((pointer.offsetY / pointer.target.clientHeight) * view.layout.height);
};
element("next-fault").onclick = click => cycle(view.layout.faults, click.shiftKey);
element("to-failure").onclick = () => select(failure);
element("theme").onclick = toggleTheme;
element("all-hosts").onclick = () => tickHosts(true);
element("no-hosts").onclick = () => tickHosts(false);
scroller.onscroll = draw;

document.title = element("title").textContent = trace.title;
document.documentElement.classList.toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches);
element("failure").textContent = failure?.text ?? "";
element("failure").hidden = element("to-failure").hidden = !failure;
filter();
select(failure ?? events[0]);
new ResizeObserver(resize).observe(scroller);
scroller.focus();
