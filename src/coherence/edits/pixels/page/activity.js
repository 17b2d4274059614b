// Knows what the page is still waiting for.

const LIVE_QUIET_MS = 200; // For a worker, socket or event stream, which never says it is done.
const RealPromise = Promise; // Zone.js replaces it.
const waits = new Set();
let stirs = 0; // Counts whatever may have queued more work.
let lastChange = 0;
let needsFrame = false;
let gaveUp = false;

const sleep = (ms) => new RealPromise((wake) => real.setTimeout(wake, ms));

function track(promise, patience = PATIENCE_MS) {
  const wait = RealPromise.race([promise.then(Boolean, Boolean), sleep(patience).then(() => null)]);
  waits.add(wait);
  wait.then((outcome) => {
    gaveUp ||= outcome === null;
    waits.delete(wait);
    stirs++;
  });
}

const firstOf = (target, ...events) =>
  new RealPromise((done) => events.forEach((name) => target.addEventListener(name, done)));

function after(owner, names, notice) {
  for (const name of names.split(" ")) {
    if (!owner?.[name]) continue;
    owner[name] = new Proxy(owner[name], {
      apply(method, self, values) {
        const result = Reflect.apply(method, self, values);
        return notice(result, self) ?? result;
      },
    });
  }
}

function afterNew(name, notice, adjust = (values) => values) {
  window[name] = new Proxy(window[name], {
    construct(kind, values, subclass) {
      const made = Reflect.construct(kind, adjust(values), subclass);
      notice(made);
      return made;
    },
  });
}

// The page gets a promise of its own, so that a rejection that it ignores is still reported.
function tracked(promise) {
  track(promise);
  return promise.then();
}

after(Response.prototype, "json text blob arrayBuffer bytes formData", tracked);
after(Blob.prototype, "text arrayBuffer bytes", tracked);
after(window.SubtleCrypto?.prototype, "digest importKey sign verify encrypt decrypt", tracked);
after(WebAssembly, "compile instantiate compileStreaming instantiateStreaming", tracked);
after(window.ServiceWorkerContainer?.prototype, "register", tracked);
after(HTMLImageElement.prototype, "decode", tracked);
after(window, "createImageBitmap", tracked);
after(XMLHttpRequest.prototype, "send", (_, request) => {
  if (request.readyState !== XMLHttpRequest.DONE) track(firstOf(request, "loadend"));
});
after(IDBFactory.prototype, "open", (request) => track(firstOf(request, "success", "error")));
after(IDBDatabase.prototype, "transaction", (work) => track(firstOf(work, "complete", "abort")));

// React schedules its rendering and its hydration by posting messages.
const post = MessagePort.prototype.postMessage;
after(MessagePort.prototype, "postMessage", () => void stirs++);

function listenBriefly(source, ...openings) {
  let messages = 0;
  const linger = () => track(sleep(LIVE_QUIET_MS));
  if (openings.length) track(firstOf(source, ...openings).then(linger));
  else linger();
  source.addEventListener("message", () => ++messages < 5 && linger());
}
afterNew("WebSocket", (socket) => listenBriefly(socket, "open", "error"));
afterNew("EventSource", (stream) => listenBriefly(stream, "open", "error"));
afterNew("Worker", (worker) => listenBriefly(worker));

// The picture shows the whole page, so whatever appears on scrolling has to appear.
afterNew("IntersectionObserver", Boolean, ([callback, options]) => {
  const below = `0px 0px ${TALLEST}px 0px`;
  return [callback, { ...options, rootMargin: below, scrollMargin: below }];
});
for (const observer of [IntersectionObserver, ResizeObserver])
  after(observer.prototype, "observe", () => void (needsFrame = true));

function readToEnd(response) {
  const isEndless = response.headers.get("content-type")?.startsWith("text/event-stream");
  if (isEndless) return sleep(LIVE_QUIET_MS);
  return response.clone().body?.pipeTo(new WritableStream());
}

window.fetch = new Proxy(fetch, {
  apply(send, _, [target, options]) {
    let isPrefetch = false;
    try {
      isPrefetch = new Headers(options?.headers).has("next-router-prefetch");
    } catch {} // `fetch` rejects bad headers itself.
    if (isPrefetch) {
      // Next takes an empty answer to mean that it must load the link when it is followed.
      const url = { value: new URL(target, location.href).href };
      const nothing = Object.defineProperty(new Response(null, { status: 204 }), "url", url);
      return RealPromise.resolve(nothing);
    }
    const answer = send(target, options);
    track(answer.then(readToEnd));
    return answer.then();
  },
});

new MutationObserver(() => {
  stirs++;
  lastChange = real.now();
}).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });

track(firstOf(window, "load"));

const turns = new MessageChannel();
const turnTakers = [];
turns.port1.onmessage = () => turnTakers.shift()();

// Lets every task that is already queued run.
const nextTurn = () =>
  new RealPromise((wake) => {
    turnTakers.push(wake);
    post.call(turns.port2, null);
  });

// A frame that is hidden or out of view is given no frames.
const realFrame = () =>
  new RealPromise((wake) => {
    real.requestAnimationFrame(wake);
    real.setTimeout(wake, window === top ? 1000 : 50);
  });
