// A match's analysis. A stop is a position, with what was played from it.

const { stops, ground, sides } = DATA;
const stage = new Stage(ground);
const graph = new Graph(byId("graph"), stops, sides, go);
const last = stops.length - 1;
const stopOfMove = (number) => Math.max(0, stops.findLastIndex(({ frame }) => frame.move < number));
const worst = DATA.worst.map(stopOfMove);
const errors = worst.toSorted((a, b) => a - b);
const inHundred = (points) => (100 * Math.abs(points)).toFixed(1);
const GRADES = { good: "Small error", inaccuracy: "Inaccuracy", mistake: "Mistake", blunder: "Blunder" };
const listed = [];
let current = 0;

// Where each button and key leads, if anywhere.
const WAYS = {
  "previous-error": ["p", () => errors.findLast((index) => index < current)],
  "back": ["arrowleft", () => (current > 0 ? current - 1 : undefined)],
  "forward": ["arrowright", () => (current < last ? current + 1 : undefined)],
  "next-error": ["n", () => errors.find((index) => index > current)],
};
const KEYS = { ...Object.fromEntries(Object.values(WAYS)), home: () => 0, end: () => last };

function go(index) {
  if (index === undefined) return;
  current = index;
  const { frame } = stops[index];
  stage.show(frame);
  graph.point(index);
  drawPlans();
  drawAccount(stops[index]);
  drawLinks(frame);
  filled(byId("graph"), { "aria-valuemax": last, "aria-valuenow": index, "aria-valuetext": `${frame.clock}. ${stops[index].standing}` }, []);
  for (const [id, [, way]] of Object.entries(WAYS)) byId(id).setAttribute("aria-disabled", way() === undefined);
  for (const [stop, button] of listed) {
    if (stop === index) button.setAttribute("aria-current", "true");
    else button.removeAttribute("aria-current");
  }
}

function drawPlans() {
  const shown = ["played", "better"].filter((style) => stops[current][style] && byId(style).querySelector("input").checked);
  const { plan, figures } = stage.pitch.layers;
  figures.after(plan); // a tackle from the next square would be hidden under the shirts
  plan.replaceChildren(...shown.map((style) => planArrows(stage.pitch, stops[current][style].steps, style)));
}

function drawAccount(stop) {
  const { frame, error, grade, luck } = stop;
  const cost = stop.better || (error && grade !== "good") ? `: ${GRADES[grade]}, costing ${inHundred(error)}` : "";
  byId("verdict").textContent = stop.played ? `Move ${frame.move + 1}${cost}` : "The end";
  byId("situation").textContent = frame.toMove === null ? "" : frame.situation;
  byId("standing").textContent = `${stop.standing}.`;
  byId("luck").textContent = Math.abs(luck) >= 0.001 ? `The dice were worth ${inHundred(luck)} to ${sides[Number(luck < 0)]}.` : "";
  for (const style of ["played", "better"]) {
    byId(style).hidden = !stop[style]?.text;
    byId(style).querySelector("span span").textContent = stop[style]?.text ?? "";
  }
}

function drawLinks({ move, toMove }) {
  const link = (text, href) => html("a", { class: "button", href }, text);
  const from = toMove === null ? null : DATA.playOn?.replaceAll("{move}", move);
  const asEither = () => sides.map((name, side) => link(`Play on as ${name}`, from.replaceAll("{side}", side)));
  const playOn = !from ? [] : from.includes("{side}") ? asEither() : [link("Play on from here", from)];
  byId("links").replaceChildren(...playOn, ...(DATA.back ? [link("Back to the game", DATA.back)] : []));
}

function list(id, index, text, figure) {
  const button = remarkLine("button", { kind: "play", time: stops[index].frame.time, text });
  button.append(html("b", {}, figure));
  button.addEventListener("click", () => {
    go(index);
    byId(UPRIGHT.matches ? "field" : "move-box").scrollIntoView({ block: "nearest" });
  });
  listed.push([index, button]);
  byId(id).append(html("li", {}, button));
}

function openAddress() {
  const asked = /^#move=(\d+)$/.exec(location.hash);
  go(asked ? stopOfMove(Number(asked[1])) : worst[0] ?? 0);
}

for (const index of worst) {
  const { frame, grade, kind, error } = stops[index];
  list("worst", index, `${GRADES[grade]} by ${sides[frame.toMove]}, at ${kind}`, `−${inHundred(error)}`);
}
if (!worst.length) byId("worst").append(html("li", { class: "remark" }, "The analyst found no error."));
stops.forEach(({ scorer }, index) => Number.isInteger(scorer) && list("goals", index, ground.names[scorer], stops[index + 1].frame.score.join("–")));
byId("goals-box").hidden = !byId("goals").children.length;
byId("totals").append(
  html("tr", {}, html("td"), ...ground.names.map((name) => html("th", { scope: "col", title: name }, name))),
  ...Object.entries(DATA.totals).map(([heading, figures]) =>
    html("tr", {}, html("th", { scope: "row" }, heading), ...figures.map((figure) => html("td", {}, figure)))));
byId("about").textContent = `${DATA.unit} ${DATA.about}`;
byId("warnings").append(...DATA.warnings.map((warning) => html("li", {}, warning)));
byId("warnings").hidden = !DATA.warnings.length;

for (const [id, [, way]] of Object.entries(WAYS)) byId(id).addEventListener("click", () => go(way()));
byId("account").addEventListener("change", drawPlans);
addEventListener("keydown", (event) => {
  const way = KEYS[event.key.toLowerCase()];
  if (!way || isTyping(event)) return;
  event.preventDefault();
  go(way());
});
addEventListener("hashchange", openAddress);
UPRIGHT.addEventListener("change", () => {
  stage.rebuild();
  drawPlans();
});
openAddress();
