// Whom a press is meant for. One press does one thing, so the second half of a double one is dropped.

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

const DOUBLE_PRESS = 400, SAME_SPOT = 24; // milliseconds, and pixels
const REPEATABLE = "label, summary, select, [data-repeats]"; // these mean the same the second time
const DECIDING_KEYS = /^(Enter| |[1-4aAbB])$/;
let lastPress = { timeStamp: -Infinity };

function isSecondPress({ key, target, clientX, clientY, timeStamp, detail }) {
  const last = lastPress;
  const repeatable = target.closest(REPEATABLE);
  if (timeStamp - last.timeStamp >= DOUBLE_PRESS && detail !== 2) return false;
  if (repeatable && repeatable === last.target?.closest(REPEATABLE) && (!key || key === "Enter" || key === " ")) return false;
  if (key) return key === last.key;
  if (target.dataset.square && last.target?.dataset.square) return target === last.target;
  return Math.hypot(clientX - last.clientX, clientY - last.clientY) < SAME_SPOT;
}

function dropSecondPress(event) {
  const isText = event.key && event.key !== "Enter" && event.target.matches("dialog input");
  const decides = event.key ? DECIDING_KEYS.test(event.key) && !isText : event.detail > 0;
  if (decides && isSecondPress(event)) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else if (event.key || decides) {
    lastPress = event;
  }
}

for (const kind of ["click", "keydown"]) addEventListener(kind, dropSecondPress, { capture: true });
