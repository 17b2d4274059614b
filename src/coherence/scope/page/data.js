// Answers, from the server or from a snapshot. An old answer stands until its successor arrives.

export const start = JSON.parse(document.getElementById("start").textContent);
export const snapshot = start.snapshot;
export const news = { version: 0, progress: { doing: "" }, fault: "", isConnected: true };

const NOT_HELD = "This snapshot does not hold that. `coherence scope` shows all of it.";
const NO_SERVER = "Scope does not answer. Run `coherence scope` again.";
const MOST_KEPT = 40;
const answers = new Map();
let onChange = () => {};

function address(view, query) {
  const given = Object.entries(query).filter(([, value]) => value);
  return `api/${view}?${new URLSearchParams(given.sort())}`;
}

for (const held of snapshot?.answers ?? []) answers.set(address(held.view, held.query), held);

export function listen(listener) {
  onChange = listener;
  if (snapshot) return;
  let events;
  // A browser allows six connections to one server, so a hidden tab gives up its own.
  const connect = () => {
    events?.close();
    if (document.hidden) return;
    events = new EventSource("events");
    events.onmessage = (event) => tell({ ...JSON.parse(event.data), isConnected: true });
    events.onerror = () => tell({ isConnected: false });
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}

function tell(changes) {
  const isProgress = Object.keys(changes).every((k) => k === "progress" || changes[k] === news[k]);
  Object.assign(news, changes);
  onChange({ isProgress });
}

/** `{data}`, `{error}`, or `{}` for now. The page is drawn again when that changes. */
export function ask(view, query = {}) {
  const url = address(view, query);
  if (snapshot) return answers.get(url) ?? { error: NOT_HELD };
  const answer = answers.get(url) ?? {};
  answers.delete(url);
  answers.set(url, answer);
  if (answers.size > MOST_KEPT) answers.delete(answers.keys().next().value);
  if (!answer.isAsked && answer.version !== news.version) {
    Object.assign(answer, { isAsked: true, version: news.version });
    request(url).then(({ data, error }) => {
      const kept = error === NO_SERVER && answer.data ? {} : { data, error };
      Object.assign(answer, kept, { isAsked: false });
      onChange();
    });
  }
  return answer;
}

export function act(view, action, form) {
  return request(`api/${view}/${action}`, { method: "POST", body: JSON.stringify(form) });
}

async function request(url, options) {
  try {
    const response = await fetch(url, options);
    const body = await response.json();
    return response.ok ? { data: body } : { error: body.error };
  } catch {
    return { error: NO_SERVER };
  }
}
