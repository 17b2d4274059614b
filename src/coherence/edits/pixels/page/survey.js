// Reads the settled page, and readies it for its picture.

const LABELS = ["href", "aria-label", "alt", "title", "placeholder"];
const NOT_LOGIN = /save|update|change|delete|confirm|speichern|ändern|löschen|bestätigen/i;

const isShown = (element) => element.checkVisibility({ visibilityProperty: true });
const force = (element, styles) =>
  Object.entries(styles).forEach(([name, v]) => element.style?.setProperty(name, v, "important"));

function shownText() {
  const parts = [document.title, document.body?.innerText];
  for (const root of roots()) {
    if (root !== document) parts.push(...[...root.children].filter(isShown).map((e) => e.innerText));
    for (const name of LABELS)
      for (const element of root.querySelectorAll(`[${name}]:not(link, use, base)`))
        parts.push(element.getAttribute(name));
    for (const field of root.querySelectorAll("input:not([type=password]), textarea"))
      if (isShown(field)) parts.push(field.value);
  }
  return parts.filter(Boolean).join("\n").toWellFormed();
}

// A form that sets or confirms a password is part of a page that is already open.
function hasLoginForm() {
  const [password, ...more] = everywhere("input[type=password]").filter(isShown);
  if (!password || more.length || password.autocomplete === "new-password") return false;
  const form = password.form ?? password.getRootNode();
  const shown = (selector) => [...form.querySelectorAll(selector)].filter(isShown);
  const fields = shown("input:not([type=checkbox], [type=submit]), textarea, select");
  const buttons = shown("button, [type=submit]").map((b) => b.innerText || b.value);
  return fields.length <= 3 && !buttons.some((label) => NOT_LOGIN.test(label));
}

// How much lies below the edge of a scrolling pane that fills most of the window.
function hiddenInPane() {
  let hidden = 0;
  for (const pane of everywhere("body, body *")) {
    const below = pane.scrollHeight - pane.clientHeight;
    if (below <= Math.max(hidden, 1) || pane.clientHeight < innerHeight * 0.6) continue;
    const scrolls = (element) => /auto|scroll/.test(getComputedStyle(element).overflowY);
    if (pane !== document.scrollingElement && scrolls(pane)) hidden = below;
  }
  return hidden;
}

// What is masked must not size its box either, or it would still move its neighbours.
function mask(element) {
  const { display } = getComputedStyle(element);
  if (display === "inline") force(element, { display: "inline-block" });
  if (/^table|^contents/.test(display)) {
    force(element, { "font-size": "0" });
    for (const child of element.children) force(child, { display: "none" });
  }
  force(element, {
    "content-visibility": "hidden",
    "contain-intrinsic-size": "3em 1lh",
    background: "gray",
    filter: "contrast(0)",
    transition: "none",
  });
}

// Each build is served on a port of its own.
function hidePort() {
  const { host, hostname } = location;
  if (host === hostname || !document.body) return;
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let text; (text = texts.nextNode()); )
    if (text.data.includes(host)) text.data = text.data.replaceAll(host, hostname);
  for (const field of everywhere("input, textarea"))
    if (field.value.includes(host)) field.value = field.value.replaceAll(host, hostname);
}

function finish(masks) {
  isStopped = true;
  hidePort();
  const seen = { text: shownText(), hasLoginForm: hasLoginForm() };
  for (const element of everywhere("*"))
    if (getComputedStyle(element).contentVisibility === "auto")
      force(element, { "content-visibility": "visible" });
  for (const field of everywhere(":focus")) force(field, { "caret-color": "transparent" });
  // The browser moves these by itself, out of reach of `getAnimations`.
  for (const bar of everywhere("progress:indeterminate")) bar.value = 0;
  for (const marquee of everywhere("marquee")) marquee.replaceWith(...marquee.childNodes);
  masks.flatMap((selector) => everywhere(selector)).forEach(mask);
  holdStill();
  const page = document.scrollingElement ?? document.documentElement;
  return {
    ...seen,
    width: Math.max(page?.scrollWidth ?? 0, innerWidth),
    height: Math.max(page?.scrollHeight ?? 0, innerHeight),
    isWaiting: gaveUp || isSuspended(),
  };
}
