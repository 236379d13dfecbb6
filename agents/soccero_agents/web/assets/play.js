// The game's page: which match it shows, its menu and its keys. The address names the match, so a reload finds it.

async function request(path, body, options = {}) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: body instanceof Blob ? body : JSON.stringify(body) };
  const response = await fetch(path, { ...(body ? post : {}), ...options }).catch(() => {
    throw new Error("The server does not answer. Is soccero play still running?");
  });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

let table = null;
const decision = new Decision();
const coach = new Coach();
const study = new Study();
const cursor = new Cursor((square, byFinger) => table?.decide(() => table.clickSquare(square, byFinger)));
const setup = new Setup(DATA, async (order) => {
  const { key } = await request("/matches", { ...order, leaves: table?.key ?? "" });
  await sitDown(key);
  if (order.start) location.replace(`#${key}`); // Back then leads to the analysis
  else location.hash = key;
});

async function sitDown(key) {
  const view = await request(`/matches/${encodeURIComponent(key)}`);
  table?.leave();
  table = new Table(key, view);
  table.restore(view);
  localStorage.setItem("match", key);
  setup.list();
}

/** Offer to play on from a replay's position, which an address gives as `from`, `move` and perhaps `side`. */
async function offerPosition(asked) {
  const start = { replay: asked.get("from"), move: Number(asked.get("move")) };
  const position = await request(`/replays/${encodeURIComponent(start.replay)}/moves/${start.move}`);
  if (!table) new Stage(position.ground).show(position.frame);
  setup.open({ start, ...position, side: Number(asked.get("side") ?? position.frame.toMove) ? 1 : 0 });
}

async function followAddress() {
  await openAddress();
  table?.work();
}

/** Without a match in the address, the last one stands behind the dialog, so that it is never out of reach. */
async function openAddress() {
  const key = location.hash.slice(1);
  try {
    if (key.startsWith("from=")) return await offerPosition(new URLSearchParams(key));
    if (key.startsWith("analyse=")) return await study.ofAddress(new URLSearchParams(key));
    if (key && key !== table?.key) await sitDown(key);
    if (key) return setup.close();
  } catch (error) {
    setup.warn(error.message);
  }
  if (!table && localStorage.getItem("match")) await sitDown(localStorage.getItem("match")).catch(() => localStorage.removeItem("match"));
  if (!table) new Stage(DATA.ground).show(DATA.frame);
  setup.open();
}

function onKey(event) {
  const key = event.key?.toLowerCase(); // a field's autofill has none
  const commands = {
    "enter": () => table.decide(() => table.enter()),
    " ": () => table.decide(() => table.enter()),
    "escape": () => table.queue(() => table.escape()),
    "u": () => table.queue(() => table.undo()),
    "b": () => table.queue(() => table.lookBack()),
    "c": () => coach.turn(!coach.on),
    "o": () => coach.showNext(),
    "a": () => coach.follow(),
    ...Object.fromEntries([1, 2, 3, 4].map((place) => [place, () => table.pressKey(place)])),
  };
  if (event.repeat && key === "enter") event.preventDefault();
  if (!table || isTyping(event) || !(Cursor.movesWith(key) || Object.hasOwn(commands, key))) return;
  event.preventDefault();
  if (!"cou".includes(key)) byId("pitch").focus({ preventScroll: true }); // the others lead to a square, which Enter clicks
  if (Cursor.movesWith(key)) table.queue(() => table.moveCursor(key, event.shiftKey));
  else if (!event.repeat) commands[key]();
}

byId("new").addEventListener("click", () => setup.open());
byId("help").addEventListener("click", () => byId("guide").showModal());
byId("undo").addEventListener("click", () => table.queue(() => table.undo()));
byId("confirm").addEventListener("click", () => table.point(() => table.confirm()));
byId("cancel").addEventListener("click", () => table.queue(() => decision.asked && table.drawDecision()));
byId("better").addEventListener("click", () => table.queue(() => table.lookBack()));
byId("setup").addEventListener("close", () => {
  if (byId("setup").open) return;
  if (location.hash.startsWith("#from=")) return history.length > 1 ? history.back() : location.assign("#");
  if (!table && location.hash) return location.assign("#");
  if (!table) return setup.open(); // there is nothing behind it to go back to
  location.hash = table.key;
  scrollTo(0, 0); // on a phone, the menu is below the pitch
  table.work();
});
byId("speed").value = sessionStorage.getItem("speed") ?? byId("speed").value;
byId("speed").addEventListener("change", () => sessionStorage.setItem("speed", byId("speed").value));
addEventListener("keydown", onKey);
addEventListener("hashchange", followAddress);
addEventListener("pagehide", () => table?.leave());
addEventListener("pageshow", (event) => event.persisted && location.reload());
document.addEventListener("visibilitychange", () => table?.tick());
UPRIGHT.addEventListener("change", () => table?.queue(() => table.redraw()));
setInterval(() => table?.tick(), 200);
followAddress();
