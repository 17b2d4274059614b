// A clock that stands still until `fire` moves it, so that loading takes no time on it.

const real = {
  now: performance.now.bind(performance),
  date: Date.now,
  setTimeout: setTimeout.bind(window),
  requestAnimationFrame: requestAnimationFrame.bind(window),
};
const FRAME_MS = 40; // Animation libraries take longer frames for a stall.
const BUSY_READS = 200_000;
const timers = new Map();
let elapsed = 0;
let lastTimer = 0;
let depth = 0;
let reads = 0;

// A loop that waits for the time to pass would never end on a stopped clock.
const sinceStart = () => (++reads > BUSY_READS && reads % 100 === 0 ? ++elapsed : elapsed);
const wallTime = () => START + sinceStart();

function schedule(callback, at, rest) {
  const run = typeof callback === "function" ? callback : () => (0, eval)(String(callback));
  timers.set(++lastTimer, { id: lastTimer, run, at, depth: depth + 1, ...rest });
  return lastTimer;
}

const delayOf = (ms, least) => Math.max(ms | 0, least);
const nextFrame = () => (Math.floor(elapsed / FRAME_MS) + 1) * FRAME_MS;
const cancel = (id) => void timers.delete(Number(id));

Object.assign(window, {
  setTimeout: (callback, ms, ...values) =>
    schedule(callback, elapsed + delayOf(ms, depth > 5 ? 4 : 0), { values }),
  setInterval: (callback, ms, ...values) =>
    schedule(callback, elapsed + delayOf(ms, 4), { values, every: delayOf(ms, 4) }),
  requestAnimationFrame: (callback) => schedule(callback, nextFrame(), { values: [nextFrame()] }),
  requestIdleCallback: (callback) =>
    schedule(callback, nextFrame(), { values: [{ didTimeout: false, timeRemaining: () => 50 }] }),
  clearTimeout: cancel,
  clearInterval: cancel,
  cancelAnimationFrame: cancel,
  cancelIdleCallback: cancel,
});

function nextTimer(until) {
  let next;
  for (const timer of timers.values()) if (!next || timer.at < next.at) next = timer;
  return next && next.at <= until ? next : undefined;
}

function fire(timer) {
  if (timer.at > elapsed) reseed(timer.at);
  elapsed = Math.max(elapsed, timer.at);
  [depth, reads] = [timer.depth, 0];
  if (timer.every) timer.at = elapsed + timer.every;
  else timers.delete(timer.id);
  try {
    timer.run.apply(window, timer.values);
  } catch (error) {
    reportError(error);
  }
}

performance.now = sinceStart;
Object.defineProperty(performance, "timeOrigin", { value: START });
Date.now = wallTime;
window.Date = Date.prototype.constructor = new Proxy(Date, {
  apply: (RealDate) => new RealDate(wallTime()).toString(),
  construct: (RealDate, values, kind) =>
    Reflect.construct(RealDate, values.length ? values : [wallTime()], kind),
});

const dateFormats = Intl.DateTimeFormat.prototype;
const realFormat = Object.getOwnPropertyDescriptor(dateFormats, "format").get;
const realParts = dateFormats.formatToParts;
Object.defineProperty(dateFormats, "format", {
  get() {
    const format = realFormat.call(this);
    return (date = wallTime()) => format(date);
  },
});
dateFormats.formatToParts = function (date = wallTime()) {
  return realParts.call(this, date);
};

if (window.Temporal) {
  const { Now, Instant } = Temporal;
  Now.instant = () => Instant.fromEpochMilliseconds(wallTime());
  Now.zonedDateTimeISO = (zone = Now.timeZoneId()) => Now.instant().toZonedDateTimeISO(zone);
  for (const kind of ["DateTime", "Date", "Time"])
    Now[`plain${kind}ISO`] = (zone) => Now.zonedDateTimeISO(zone)[`toPlain${kind}`]();
}

// The cookie jar keeps real time, in which "tomorrow" on this clock is long past.
const cookies = Object.getOwnPropertyDescriptor(Document.prototype, "cookie");
Object.defineProperty(Document.prototype, "cookie", {
  ...cookies,
  set(cookie) {
    const shifted = String(cookie).replace(/(;\s*expires=)([^;]+)/i, (whole, name, date) => {
      const left = Date.parse(date) - wallTime();
      return left > 0 ? name + new Date(real.date() + left).toUTCString() : whole;
    });
    cookies.set.call(this, shifted);
  },
});
