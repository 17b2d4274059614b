// Moves the clock on only while the page has nothing else to do. The camera calls `step` until it
// is done, because only the camera sees the requests that `import()` and stylesheets make.

const RUN_MS = 3000;
const LONGEST_RUN_MS = 10_000;
const QUIET_MS = 50;
const CHECKED_RUNS = 2; // Of one callback. A later run is unlikely to load anything new.
const runs = new Map();
let isStopped = false;

async function idle() {
  for (let seen; seen !== stirs && !isStopped; ) {
    seen = stirs;
    await RealPromise.all(waits);
    if (needsFrame) {
      needsFrame = false;
      await realFrame();
      await nextTurn();
    }
    await nextTurn();
    if (needsFrame || waits.size) stirs++;
  }
}

async function rest() {
  await idle();
  for (let round = 0; round < 10 && !isStopped; round++) {
    holdStill();
    if (!needsFrame && !waits.size) break;
    await idle();
  }
}

const isSuspended = () => document.querySelector('template[id^="B:"]') !== null;
const dueTimer = () => nextTimer(RUN_MS) ?? (isSuspended() && nextTimer(LONGEST_RUN_MS));

async function runTimers() {
  for (let timer; !isStopped && (timer = dueTimer()); ) {
    const source = Function.prototype.toString.call(timer.run);
    runs.set(source, (runs.get(source) ?? 0) + 1);
    fire(timer);
    await idle();
    if (runs.get(source) <= CHECKED_RUNS) return;
  }
}

// True if there is nothing left to wait for.
async function step(isNetworkQuiet) {
  if (isNetworkQuiet) await runTimers();
  else needsFrame = true;
  await rest();
  if (dueTimer()) return false;
  const seen = lastChange;
  await sleep(lastChange + QUIET_MS - real.now());
  return seen === lastChange && !waits.size && !dueTimer();
}
