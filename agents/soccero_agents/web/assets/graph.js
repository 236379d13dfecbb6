// Home's expected points over a match, with its goals and its worst moves marked.

const MARGIN = { left: 28, right: 14, top: 18, bottom: 18 };
const MARKS = {
  goal: ["circle", { r: 5 }],
  mistake: ["polygon", { points: "0,-4.5 4.5,3 -4.5,3" }],
  blunder: ["polygon", { points: "0,-8 6.5,0 0,8 -6.5,0" }],
};
const SNAP = 10; // pixels, within which a press goes to a mark

/** From 0 to 1 for each stop. Every turn is equally wide, and its stops are spread across it. */
function timesOf(stops) {
  const sizes = new Map();
  for (const { frame } of stops) sizes.set(frame.clock, (sizes.get(frame.clock) ?? 0) + 1);
  const times = [...sizes.values()].flatMap((size, turn) => Array.from({ length: size }, (_, step) => turn + step / size));
  return times.map((time) => time / (times.at(-1) || 1));
}

class Graph {
  /** `choose` is called with the index of a stop. */
  constructor(root, stops, names, choose) {
    Object.assign(this, { root, stops, names, times: timesOf(stops), current: 0, cursor: svg("line", { class: "cursor" }) });
    this.marks = [
      ...stops.flatMap(({ grade }, index) => (grade in MARKS ? [{ kind: grade, index, at: index }] : [])),
      ...stops.flatMap(({ scorer }, index) => (Number.isInteger(scorer) ? [{ kind: "goal", index, at: index + 1 }] : [])),
    ];
    root.addEventListener("click", (event) => choose(this.stopAt(event.clientX - root.getBoundingClientRect().left)));
    new ResizeObserver(() => this.draw()).observe(root);
  }

  left(index) {
    return MARGIN.left + this.times[index] * (this.root.clientWidth - MARGIN.left - MARGIN.right);
  }

  top(points) {
    return MARGIN.top + (1 - points) * (this.root.clientHeight - MARGIN.top - MARGIN.bottom);
  }

  stopAt(left) {
    const gap = ({ at }) => Math.abs(this.left(at) - left);
    const marked = this.marks.filter((mark) => gap(mark) <= SNAP);
    const places = marked.length ? marked : this.stops.map((_, index) => ({ index, at: index }));
    return places.reduce((best, place) => (gap(place) < gap(best) ? place : best)).index;
  }

  draw() {
    const { stops } = this;
    const [start, end] = [MARGIN.left, this.root.clientWidth - MARGIN.right];
    const curve = stops.map(({ points }, index) => [this.left(index), this.top(points)]);
    const halfTime = stops.findIndex(({ frame }) => frame.progress >= 0.5);
    const rule = (x1, y1, x2, y2) => svg("line", { class: "rule", x1, y1, x2, y2 });
    const label = (y, name) => svg("text", { class: "edge-label", x: start, y }, `${[...name].slice(0, 24).join("")} ahead`);
    this.root.replaceChildren(svg("svg", { "aria-hidden": true },
      ...[0, 0.5, 1].flatMap((points) => [rule(start, this.top(points), end, this.top(points)), svg("text", { x: 12, y: this.top(points) }, 100 * points)]),
      ...(halfTime > 0 ? [rule(this.left(halfTime), this.top(0), this.left(halfTime), this.top(1))] : []),
      label(this.top(1) - 10, `↑ ${this.names[0]}`),
      label(this.top(0) + 11, `↓ ${this.names[1]}`),
      svg("polygon", { class: "area", points: [[start, this.top(0.5)], ...curve, [curve.at(-1)[0], this.top(0.5)]].join(" ") }),
      this.cursor,
      svg("polyline", { class: "curve", points: curve.join(" ") }),
      ...this.marks.map((mark) => this.mark(mark, curve[mark.at]))));
    this.point(this.current);
  }

  /** A goal has the score above it if it is home's, and below if away's. */
  mark({ kind, index, at }, place) {
    const score = kind === "goal" ? [svg("text", { y: this.stops[index].scorer ? 14 : -14 }, this.stops[at].frame.score.join("–"))] : [];
    return svg("g", { class: `mark ${kind}`, transform: `translate(${place})` }, svg(...MARKS[kind]), ...score);
  }

  point(index) {
    this.current = index;
    filled(this.cursor, { x1: this.left(index), x2: this.left(index), y1: this.top(0), y2: this.top(1) }, []);
  }
}
