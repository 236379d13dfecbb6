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

/** The number that the address gives, as in `#move=12`, or null. */
function numberInAddress(name) {
  const found = new URLSearchParams(location.hash.slice(1)).get(name);
  return /^\d+$/.test(found) ? Number(found) : null;
}

/** So that a reload, or a return from another page, finds the same place. */
function keepInAddress(name, number) {
  try {
    history.replaceState(null, "", `#${name}=${number}`);
  } catch {
    // a page inside another has no address of its own
  }
}

/** The ways to the other pages, each `[text, address]`. They outlive the moves, so that they keep the focus. */
class Links {
  constructor(links) {
    this.links = links.map(([text, address]) => [html("a", { class: "button", tabindex: 0 }, text), address]);
    byId("links").append(...this.links.map(([link]) => link));
  }

  /** In an address, `{move}` is the number of moves so far, and `{next}` one more. Nobody plays on at full time. */
  show({ move, toMove }) {
    for (const [link, address] of this.links) {
      const dead = toMove === null && link.textContent.startsWith("Play on");
      link.setAttribute("aria-disabled", dead);
      if (dead) link.removeAttribute("href");
      else link.href = address.replaceAll("{move}", move).replaceAll("{next}", move + 1);
    }
  }
}
