// Showing the sandglass. The server keeps the time; this counts down between its answers.

class Sandglass {
  /** `seconds` is null in a match without one. */
  constructor(seconds) {
    Object.assign(this, { seconds, turned: null, runs: false, since: 0 });
  }

  set(secondsLeft, runs) {
    Object.assign(this, { turned: secondsLeft, runs, since: performance.now() });
  }

  get left() {
    return this.runs ? Math.max(0, this.turned - (performance.now() - this.since) / 1000) : this.turned;
  }

  draw() {
    const { left } = this;
    byId("sandglass").hidden = !this.seconds;
    byId("seconds").textContent = left === null ? "" : `${Math.ceil(left)} s`;
    byId("sand").style.width = `${(100 * (left ?? 0)) / (this.seconds ?? 1)}%`;
  }
}
