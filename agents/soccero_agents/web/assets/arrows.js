// Plans as numbered arrows. The two styles differ in line and in shape, as well as in colour.

const APART = 0.17; // squares, to each side, between a played arrow and a better one that run along one line
const between = ([left, top], [otherLeft, otherTop], share) => [left + share * (otherLeft - left), top + share * (otherTop - top)];
const gapBetween = (one, other) => Math.hypot(one[0] - other[0], one[1] - other[1]);
const legsOf = (points) => points.slice(1).map((point, index) => [points[index], point]);

/** `plans` has steps by style: "better" or "played". A step without a start, such as a player put back on the board, is a ring. */
function planArrows(pitch, plans) {
  const arrows = Object.entries(plans).flatMap(([style, steps]) =>
    steps.filter(({ path }) => path.length).map(({ path, number }) => ({ style, number, path, points: path.map((square) => pitch.middle(square)) })));
  const covered = arrows.map((arrow) => arrows.some((other) => other.style !== arrow.style && overlap(arrow.points, other.points)));
  arrows.forEach((arrow, index) => covered[index] && stepAside(arrow));
  const taken = [...pitch.occupied, ...(pitch.ballSquare === null ? [] : [pitch.ballSquare])].map((square) => pitch.middle(square));
  const lines = arrows.flatMap(({ points }) => along(points));
  const groups = (draw) => Object.keys(plans).map((style) => svg("g", { class: `arrows ${style}` }, ...arrows.filter((arrow) => arrow.style === style).map(draw)));
  return [...groups((arrow) => planLine(pitch, arrow)), ...groups((arrow) => planNumber(pitch, arrow, taken, lines))];
}

/** Points every quarter of a square. */
function along(points) {
  return [points[0], ...legsOf(points).flatMap(([start, end]) => {
    const count = Math.ceil(4 * gapBetween(start, end));
    return Array.from({ length: count }, (_, step) => between(start, end, (step + 1) / count));
  })];
}

/** Whether they run together for half a square or more, and do not merely meet or cross. */
function overlap(points, others) {
  const theirs = along(others);
  return along(points).filter((point) => theirs.some((other) => gapBetween(point, other) < 0.13)).length > 2;
}

/** Each style goes to its own side of a line, whichever way the arrow points. */
function stepAside(arrow) {
  const normals = legsOf(arrow.points).map(([start, end]) => {
    const [across, down] = [0, 1].map((axis) => (end[axis] - start[axis]) / gapBetween(start, end));
    const side = Math.sign(across || down) * (arrow.style === "played" ? APART : -APART);
    return [side * down, -side * across];
  });
  arrow.points = arrow.points.map((point, index) => {
    const [left, top] = between(normals[index - 1] ?? normals[index], normals[index] ?? normals[index - 1], 0.5);
    return [point[0] + left, point[1] + top];
  });
}

function planLine(pitch, { path, points }) {
  if (path.length === 1) return pitch.on(path[0], "circle", { class: "landing", r: 0.46 });
  const [from, end] = points.slice(-2);
  const angle = Math.atan2(end[1] - from[1], end[0] - from[0]);
  const short = pitch.occupied.has(path.at(-1)) ? 0.3 : -0.12; // the tip stops before a player, and covers an empty square
  const back = (length) => between(end, from, length / gapBetween(from, end));
  const start = between(points[0], points[1], 0.38 / gapBetween(points[0], points[1])); // clear of the shirt's number
  const line = [start, ...points.slice(1, -1), back(short + 0.3)].join(" ");
  return svg("g", {},
    svg("polyline", { class: "edge", points: line }),
    svg("polyline", { class: "shaft", points: line }),
    svg("polygon", { class: "tip", points: "0,0 -.46,.25 -.46,-.25", transform: `translate(${back(short)}) rotate(${(angle * 180) / Math.PI})` }));
}

/** As near to its arrow as it can stand without covering a shirt, a line or another number. Its place is added to `taken`. */
function planNumber(pitch, { style, number, points }, taken, lines) {
  const [from, end] = [points.at(-2) ?? points[0], points.at(-1)];
  const wanted = between(end, from, Math.min(0.45, 1.2 / (gapBetween(from, end) || 1)));
  const own = along(points);
  const { width, height } = pitch.root.viewBox.baseVal;
  const nearest = (place, others) => Math.min(...others.map((other) => gapBetween(place, other)));
  const reach = ([left, top], [otherLeft, otherTop]) => Math.max(Math.abs(left - otherLeft), Math.abs(top - otherTop));
  const offsets = Array.from({ length: 25 }, (_, step) => (step - 12) / 4);
  const free = offsets.flatMap((across) => offsets.map((down) => [wanted[0] + across, wanted[1] + down]))
    .filter(([left, top]) => Math.min(left, top, width - left, height - top) > 0.35)
    .filter((place) => taken.every((other) => reach(place, other) > 0.84));
  const cost = (place) => gapBetween(place, wanted) + 3 * nearest(place, own) + 20 * Math.max(0, 0.55 - nearest(place, lines));
  const [, place] = free.map((each) => [cost(each), each]).reduce((best, each) => (each[0] < best[0] ? each : best), [Infinity, wanted]);
  const anchor = own.reduce((best, each) => (gapBetween(place, each) < gapBetween(place, best) ? each : best));
  taken.push(place);
  return svg("g", {},
    ...(gapBetween(place, anchor) > 0.8 ? [svg("polyline", { class: "leader", points: [anchor, place].join(" ") })] : []),
    svg("g", { class: "number", transform: `translate(${place})` },
      style === "played" ? svg("rect", { x: -0.3, y: -0.3, width: 0.6, height: 0.6 }) : svg("circle", { r: 0.34 }),
      svg("text", { "font-size": 10, transform: "scale(.05)" }, number)));
}
