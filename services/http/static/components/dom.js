// Builds elements. Strings only ever become text nodes, so users' text cannot become markup.

const SVG_TAGS = new Set(["svg", "path", "polygon", "polyline"]);

/** An element from a tag with classes ("p.note"), optional attributes, and children. */
export function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  if (classes.length) node.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    // A handler's result is dropped, because `false` would cancel the event.
    if (name.startsWith("on")) node[name] = (event) => void value(event);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (isShown(value)) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...shown(children));
  return node;
}

/** Makes `parent` show `children`, reusing its nodes so that focus, clicks and selection survive. */
export function update(parent, ...children) {
  const wanted = [...element("div", children).childNodes];
  wanted.forEach((node, at) => {
    const present = parent.childNodes[at];
    if (!present) parent.append(node);
    else if (kind(present) !== kind(node)) present.replaceWith(node);
    else if (node.nodeType === Node.ELEMENT_NODE) updateElement(present, node);
    else if (present.data !== node.data) present.data = node.data;
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

function updateElement(present, wanted) {
  for (const { name } of [...present.attributes]) {
    if (!wanted.hasAttribute(name)) present.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (name === "style") present.style.cssText = value;
    else if (present.getAttribute(name) !== value) present.setAttribute(name, value);
  }
  present.onclick = wanted.onclick;
  update(present, ...wanted.childNodes);
}

// A node with another `data-key` is another thing: a focused Cancel must not turn into Delete.
const kind = (node) => `${node.nodeName} ${node.dataset?.key}`;
const isShown = (value) => value !== null && value !== undefined && value !== false;
const shown = (children) => children.flat(Infinity).filter(isShown);
