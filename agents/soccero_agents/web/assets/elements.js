// Building elements. Text only ever becomes a text node, so no name can turn into markup.

const DATA = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const wait = (milliseconds) => new Promise((done) => (milliseconds > 0 ? setTimeout(done, milliseconds) : done()));

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function remarkLine(tag, remark) {
  return html(tag, { class: `remark ${remark.kind}` }, html("time", {}, remark.time), html("span", {}, remark.text));
}

// A control keeps the keys that work it only if the keyboard reached it. After a click, they are shortcuts again.
const OWN_KEYS = { "button, a, summary": ["Enter", " "], "select": ["Enter", " ", "ArrowUp", "ArrowDown"], "#remarks": ["ArrowUp", "ArrowDown"] };
const CONTROLS = Object.keys(OWN_KEYS).join();
const clickedOn = new Set();
addEventListener("pointerdown", (event) => clickedOn.add(event.target.closest(CONTROLS)));
addEventListener("keydown", (event) => event.key === "Tab" && clickedOn.clear());

/** Whether a key press belongs to a control, a dialog or the browser, and so is no shortcut of ours. */
function isTyping({ ctrlKey, metaKey, altKey, key, target }) {
  if (ctrlKey || metaKey || altKey || document.querySelector("dialog[open]")) return true;
  return !clickedOn.has(target) && Object.entries(OWN_KEYS).some(([control, keys]) => target.matches(control) && keys.includes(key));
}
