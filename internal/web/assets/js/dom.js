// Builds elements. A string child always becomes a text node, never markup.

function fill(element, classes, children) {
  if (classes.length) element.classList.add(...classes.filter(Boolean));
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node || typeof child === "string" && child) element.append(child);
    else if (child?.constructor === Object) setAttributes(element, child);
  }
  return element;
}

function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
}

// h("a.button", {href}, "text"). Falsy children and numbers are left out, so `count && h(...)` works.
export function h(tag, ...children) {
  const [name, ...classes] = tag.split(".");
  return fill(document.createElement(name), classes, children);
}

export function svg(tag, ...children) {
  const [name, ...classes] = tag.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", name), classes, children);
}

const shown = new WeakMap();

// Makes parent show one element for each item. An item that has not changed
// keeps its element, and with it focus, selection and what is unfolded.
export function showEach(parent, items, render) {
  const before = shown.get(parent) ?? new Map();
  const after = new Map();
  for (const item of items) {
    const key = JSON.stringify(item);
    if (!after.has(key)) after.set(key, before.get(key) ?? render(item));
  }
  shown.set(parent, after);
  const wanted = new Set(after.values());
  const hadFocus = parent.contains(document.activeElement) && document.activeElement;
  for (const child of [...parent.childNodes]) if (!wanted.has(child)) child.remove();
  let next = parent.firstChild;
  for (const element of wanted) {
    if (element === next) next = next.nextSibling;
    else parent.insertBefore(element, next);
  }
  if (hadFocus && hadFocus !== document.activeElement) refocus(parent, hadFocus);
}

// Makes parent show render(value), unless it already does.
export const show = (parent, value, render) => showEach(parent, [value], (v) => h("div.contents", render(v)));

function refocus(parent, old) {
  const twin = [...parent.querySelectorAll(old.localName)].find((e) => e.href ? e.href === old.href : e.textContent === old.textContent);
  (twin ?? document.querySelector("main")).focus({ preventScroll: true });
}
