// Views describe their elements with `h`, and `patch` changes only what differs. So focus, scroll,
// open sections and half-typed text all outlast an update. A string is only ever a text node.

const SVG = "http://www.w3.org/2000/svg";
const described = new WeakMap();

/** `h("a.link.quiet", {href}, "text", [more])`. The properties may be left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const hasProps = rest[0]?.constructor === Object && !rest[0].isNode;
  const props = hasProps ? { ...rest.shift() } : {};
  props.class = [...classes, props.class].flat().filter(Boolean).join(" ") || null;
  return { isNode: true, tag, props, children: tidy(rest) };
}

/** An element's `after(node)` is called once the whole page is in place, so it can measure. */
export function patch(parent, content) {
  const finishing = [];
  reconcile(parent, content, finishing);
  finishing.forEach((finish) => finish());
}

function reconcile(parent, content, finishing) {
  const wanted = tidy([content]);
  const spare = new Map();
  for (const node of parent.childNodes) {
    const name = nameOf(described.get(node));
    if (!spare.has(name)) spare.set(name, []);
    spare.get(name).push(node);
  }
  const nodes = wanted.map((each) => spare.get(nameOf(each))?.shift() ?? create(parent, each));
  // Removed first, so that what stays is not moved and keeps its focus.
  for (const unused of spare.values()) unused.forEach((node) => node.remove());
  let next = parent.firstChild;
  nodes.forEach((node, index) => {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
    update(node, wanted[index], finishing);
  });
}

function tidy(children) {
  const present = children.flat(Infinity).filter((each) => each != null && each !== false);
  return present.map((each) => (each.isNode ? each : String(each)));
}

function nameOf(each) {
  if (!each?.isNode) return "";
  return `${each.tag} ${each.props.key ?? each.props.class?.split(" ")[0]}`;
}

function create(parent, each) {
  if (!each.isNode) return document.createTextNode("");
  const isSvg = each.tag === "svg" || parent.namespaceURI === SVG;
  return isSvg ? document.createElementNS(SVG, each.tag) : document.createElement(each.tag);
}

function update(node, each, finishing) {
  if (described.get(node) === each) return;
  const before = described.get(node)?.props ?? {};
  described.set(node, each);
  if (!each.isNode) {
    if (node.data !== each) node.data = each;
    return;
  }
  const { after, value, whenOpen, ...props } = each.props;
  for (const name of Object.keys({ ...before, ...props })) {
    if (!["key", "after", "value", "whenOpen"].includes(name) && props[name] !== before[name]) {
      set(node, name, props[name]);
    }
  }
  // What a closed `details` holds is made when it opens: it may be thousands of rows.
  const content = () => [each.children, node.open ? whenOpen?.() : null];
  if (whenOpen) node.ontoggle = () => patch(node, content());
  reconcile(node, content(), finishing);
  if (value !== undefined && node.value !== value) node.value = value;
  if (after) finishing.push(() => after(node));
}

function set(node, name, value) {
  if (name.startsWith("on")) node[name] = value;
  else if (name === "style") Object.assign(node.style, value);
  else if (name.startsWith("aria-") && value != null) node.setAttribute(name, value);
  else if (value == null || value === false) node.removeAttribute(name);
  else node.setAttribute(name, value === true ? "" : value);
}
