// A plan as numbered arrows. The two styles differ in line and in shape, as well as in colour.

/** `style` is "better" or "played". A step without a start, such as a player put back on the board, is a ring. */
function planArrows(pitch, steps, style) {
  const drawn = steps.filter(({ path }) => path.length);
  const lines = drawn.map(({ path }) => (path.length > 1 ? planLine(pitch, path) : pitch.on(path[0], "circle", { class: "landing", r: 0.46 })));
  return svg("g", { class: `arrows ${style}` }, ...lines, ...drawn.map((step) => planNumber(pitch, step, style)));
}

function planLine(pitch, path) {
  const points = path.map((square) => pitch.middle(square));
  const [[fromLeft, fromTop], [left, top]] = points.slice(-2);
  const angle = Math.atan2(top - fromTop, left - fromLeft);
  const short = pitch.occupied.has(path.at(-1)) ? 0.3 : -0.12; // the tip stops before a player, and covers an empty square
  const back = (length) => [left - length * Math.cos(angle), top - length * Math.sin(angle)];
  const first = Math.atan2(points[1][1] - points[0][1], points[1][0] - points[0][0]);
  const start = [points[0][0] + 0.38 * Math.cos(first), points[0][1] + 0.38 * Math.sin(first)]; // clear of the shirt's number
  const line = [start, ...points.slice(1, -1), back(short + 0.3)].join(" ");
  return svg("g", {},
    svg("polyline", { class: "edge", points: line }),
    svg("polyline", { class: "shaft", points: line }),
    svg("polygon", { class: "tip", points: "0,0 -.46,.25 -.46,-.25", transform: `translate(${back(short)}) rotate(${(angle * 180) / Math.PI})` }));
}

/** Beside the arrow's last leg: a better plan's on one hand, and a played one's on the other. */
function planNumber(pitch, { path, number }, style) {
  const [[fromLeft, fromTop], [left, top]] = [path.at(-2) ?? path[0], path.at(-1)].map((square) => pitch.middle(square));
  const length = Math.hypot(left - fromLeft, top - fromTop);
  const [across, down] = length ? [(left - fromLeft) / length, (top - fromTop) / length] : [0.9, 0.9];
  const [behind, aside] = [Math.min(length * 0.35, 1.2), (style === "played" ? -1 : 1) * (length < 1.5 ? 0.8 : 0.55)];
  const place = [left - behind * across + aside * down, top - behind * down - aside * across];
  return svg("g", { class: "number", transform: `translate(${place})` },
    style === "played" ? svg("rect", { x: -0.3, y: -0.3, width: 0.6, height: 0.6 }) : svg("circle", { r: 0.34 }),
    svg("text", { "font-size": 10, transform: "scale(.05)" }, number));
}
