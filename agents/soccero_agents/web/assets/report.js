// A match's analysis. A stop is a position, with what was played from it.

const { stops, ground, sides } = DATA;
const stage = new Stage(ground, { mayStand: false }); // lying, it leaves a phone room for the better move and the graph
const graph = new Graph(byId("graph"), stops, sides, go);
const comparison = new Comparison(byId("comparison"), "over");
const links = new Links(DATA.links);
const last = stops.length - 1;
const stopOfMove = (number) => Math.max(0, stops.findLastIndex(({ frame }) => frame.move < number));
const worst = DATA.worst.map(stopOfMove);
const errors = worst.toSorted((a, b) => a - b);
let current = 0;

const drawWays = steer({
  "previous-error": ["p", () => errors.findLast((index) => index < current)],
  "back": ["arrowleft", () => (current > 0 ? current - 1 : undefined)],
  "forward": ["arrowright", () => (current < last ? current + 1 : undefined)],
  "next-error": ["n", () => errors.find((index) => index > current)],
}, go, { home: () => 0, end: () => last });

function go(index) {
  if (index === undefined) return;
  const stop = stops[(current = index)];
  const { frame } = stop;
  stage.show(frame);
  graph.point(index);
  comparison.show(stage.pitch, stop);
  for (const id of ["verdict", "luck", "standing"]) byId(id).textContent = stop[id] ?? "";
  links.show(frame);
  filled(byId("graph"), { "aria-valuemax": last, "aria-valuenow": index, "aria-valuetext": `${frame.clock}. ${stop.standing}` }, []);
  drawWays();
  markListed(index);
  keepInAddress("move", frame.move + 1);
}

function openAddress() {
  const move = numberInAddress("move");
  go(move === null ? worst[0] ?? 0 : stopOfMove(move));
}

const line = (index, text, figure) => positionLine(index, stops[index].frame.time, text, figure, go);
byId("worst").append(...worst.map((index) => line(index, ...stops[index].listed)));
if (!worst.length) byId("worst").append(html("li", { class: "remark" }, "The analyst found no error."));
byId("goals").append(...stops.flatMap(({ scorer }, index) => (Number.isInteger(scorer) ? [line(index, ground.names[scorer], stops[index + 1].frame.score.join("–"))] : [])));
byId("goals-box").hidden = !byId("goals").children.length;
byId("totals").append(html("tr", {}, html("td"), ...ground.names.map((name) => html("th", { scope: "col", title: name }, name))), ...totalRows(DATA.totals));
for (const id of ["grades", "about"]) byId(id).textContent = DATA[id];
drawWarnings(DATA.warnings);
addEventListener("hashchange", openAddress);
openAddress();
