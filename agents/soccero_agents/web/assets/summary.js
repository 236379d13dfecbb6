// Where each manager of many replays loses most, with positions to open.

const { managers, grounds } = DATA;
const positions = managers.flatMap((manager) => manager.positions);
const comparison = new Comparison(byId("comparison"), "over");
let current = 0;

const drawWays = steer({
  "previous-error": ["p", () => (current > 0 ? current - 1 : undefined)],
  "next-error": ["n", () => (current + 1 < positions.length ? current + 1 : undefined)],
}, go);

function go(index) {
  const position = positions[index];
  if (!position) return;
  current = index;
  const stage = new Stage({ ...grounds[position.ground], names: position.names }, { mayStand: false });
  stage.show(position.frame);
  comparison.show(stage.pitch, position);
  for (const id of ["verdict", "source"]) byId(id).textContent = position[id];
  document.title = DATA.title;
  drawWays();
  markListed(index);
  keepInAddress("position", index + 1);
}

const openAddress = () => go(Math.max(1, Math.min(positions.length, numberInAddress("position"))) - 1);

byId("about").before(...managers.map((manager) =>
  html("section", { class: "box manager" },
    html("h2", {}, manager.name),
    html("p", {}, manager.verdict),
    html("ol", { class: "positions" }, ...manager.positions.map((each) => positionLine(positions.indexOf(each), each.frame.time, ...each.listed, go))),
    html("details", {}, html("summary", {}, "Its figures for an average match"), html("table", { class: "totals" }, ...totalRows(manager.totals))))));
byId("about").textContent = DATA.about;
drawWarnings(DATA.warnings);
for (const id of ["scoreboard", "field", "move-box"]) byId(id).hidden = !positions.length;
addEventListener("hashchange", openAddress);
openAddress();
