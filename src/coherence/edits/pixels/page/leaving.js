// Keeps a page whose picture has been taken from writing anything as it is left.

let canStillWrite = false;

for (const name of ["pagehide", "visibilitychange"])
  addEventListener(name, (event) => isStopped && event.stopImmediatePropagation(), true);

// Listening for these would itself slow each navigation down.
EventTarget.prototype.addEventListener = new Proxy(EventTarget.prototype.addEventListener, {
  apply(listen, target, values) {
    canStillWrite ||= values[0] === "unload" || values[0] === "beforeunload";
    return Reflect.apply(listen, target, values);
  },
});
after(IDBFactory.prototype, "open", () => void (canStillWrite = true));
for (const name of ["Worker", "SharedWorker"]) afterNew(name, () => (canStillWrite = true));

const isInert = () => !(canStillWrite || window.onunload || window.onbeforeunload || window.length);

Object.defineProperty(window, "__coherence", { value: { step, hiddenInPane, finish, isInert } });
