// The events, and where each of them goes. Distance down the page shows order, not duration.

const ROW = 22;
const ARRIVAL_ROW = 7;
const PAUSE_ROW = 20;
const PAUSE_NANOS = 100_000;

const trace = JSON.parse(document.getElementById("trace").textContent);
const events = trace.events.map(([time, host, text, kind, operation, psn, to, flightNanos], index) => ({
  index, time, host, text, kind, operation, psn, to, flightNanos,
  nanos: Number(time),
  isPacket: operation !== undefined,
  isLost: flightNanos === null,
  y: 0,
  arrivalY: 0,
}));
const hosts = [...new Set(events.flatMap(event => [event.host, event.to]))]
  .filter(Boolean)
  .sort(new Intl.Collator("en", { numeric: true }).compare);
const failure = events.find(event => event.kind === "failure");

const dueNanos = packet => packet.nanos + packet.flightNanos;
const isFault = event => event.kind === "fault" || event.kind === "failure" || event.isLost;
const count = number => number.toLocaleString("en");

function microseconds(time) {
  const digits = time.padStart(4, "0");
  return `${count(BigInt(digits.slice(0, -3)))}.${digits.slice(-3)}`;
}

function duration(nanos) {
  const [size, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "\u00b5s"]].find(([size]) => nanos >= size) ?? [1, "ns"];
  return `${Number((nanos / size).toPrecision(3))} ${unit}`;
}

/** Returns the first index at which a test holds, given that it holds from there on. */
function firstWhere(items, test) {
  let low = 0;
  for (let high = items.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (test(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Gives each event a row, and each arrival a thin one of its own, so that packets which overtake cross. */
function layOut(rows) {
  const arrivals = rows.filter(row => row.isPacket && !row.isLost).sort((a, b) => dueNanos(a) - dueNanos(b));
  const pauses = [];
  let y = 6;
  let now = rows[0]?.nanos;
  let arrived = 0;

  function place(nanos, height) {
    if (nanos - now >= PAUSE_NANOS) {
      pauses.push({ y: y + PAUSE_ROW / 2, nanos: nanos - now });
      y += PAUSE_ROW;
    }
    now = nanos;
    y += height;
    return y - height / 2;
  }
  function arriveUntil(nanos) {
    for (; arrived < arrivals.length && dueNanos(arrivals[arrived]) <= nanos; arrived++) {
      arrivals[arrived].arrivalY = place(dueNanos(arrivals[arrived]), ARRIVAL_ROW);
    }
  }

  for (const row of rows) {
    arriveUntil(row.nanos);
    row.y = row.arrivalY = place(row.nanos, ROW);
  }
  arriveUntil(Infinity);

  // How far down the arrows so far reach: this finds those that enter the view from above.
  let lowest = 0;
  const reach = rows.map(row => (lowest = Math.max(lowest, row.arrivalY)));
  return { rows, pauses, reach, faults: rows.filter(isFault), height: y + ROW };
}
