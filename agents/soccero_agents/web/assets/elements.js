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

/** Whether a key press belongs to a field, a dialog or the browser, and so is no shortcut of ours. */
function isTyping(event) {
  return event.ctrlKey || event.metaKey || event.altKey || event.target.closest("select, dialog") !== null;
}
