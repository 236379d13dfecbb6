// The coach's box: who is ahead, the advised plan and its alternatives, and the plan's arrows on the board.

class Coach {
  constructor() {
    Object.assign(this, { plans: [], shown: 0, asked: null });
    byId("coach-switch").addEventListener("click", () => this.turn(!this.on));
    byId("follow").addEventListener("click", () => table.point(() => this.play()));
    byId("use-policy").addEventListener("change", () => this.turn(true));
    this.turn(Boolean(sessionStorage.getItem("coach")));
  }

  turn(on) {
    this.on = on;
    byId("coach-switch").setAttribute("aria-pressed", on);
    byId("coach").hidden = !on;
    sessionStorage.setItem("coach", on ? "on" : "");
    if (table) this.clear(table);
    table?.work();
  }

  /** The position has changed, so whatever was advised or asked no longer holds. */
  clear({ stage }) {
    Object.assign(this, { plans: [], shown: 0, asked: null });
    byId("coach").setAttribute("aria-busy", true);
    stage.pitch.layers.advice.replaceChildren();
    clearPolicy(stage.pitch);
  }

  async consult(from) {
    const { version, choice } = from.status;
    if (!this.on || from.lookingBack || this.asked?.version === version) return;
    const mine = (this.asked = { version });
    try {
      const advice = await request(`${from.path}/advice${choice || from.paused ? "" : "?brief"}`);
      const policy = byId("use-policy").checked && (await request(`${from.path}/coach`));
      if (this.asked !== mine || advice.version !== from.status.version) return;
      this.draw(advice, Boolean(choice));
      if (policy) drawPolicy(from.stage.pitch, policy);
    } catch (error) {
      if (this.asked === mine) this.draw({ name: "", standing: error.message, warnings: [], chances: {}, plans: [] });
    }
  }

  draw({ name, standing, warnings, chances, plans }, yours) {
    this.plans = plans;
    byId("coach").setAttribute("aria-busy", false);
    byId("coach-name").textContent = `Coach: ${name}`;
    byId("verdict").textContent = standing;
    byId("caveat").textContent = warnings.join(" ");
    for (const end of ["home", "draw"]) byId(`${end}-share`).style.width = percent(chances[end] ?? 0);
    byId("advised").hidden = !plans.length;
    byId("follow").hidden = !yours;
    this.show(Math.min(this.shown, Math.max(0, plans.length - 1)));
  }

  /** One plan is in full and on the board. The others are buttons that take its place. */
  show(index) {
    const plan = this.plans[(this.shown = index)];
    const rank = (each, place) => (place ? each.cost : "Best");
    const hadFocus = byId("alternatives").contains(document.activeElement);
    table.stage.pitch.layers.advice.replaceChildren(...(plan ? planArrows(table.stage.pitch, { better: plan.steps }) : []));
    byId("plan-text").replaceChildren(...(plan ? [html("b", {}, `${rank(plan, index)}: `), plan.text] : []));
    byId("chances").replaceChildren(html("li", {}, "Within", html("br"), "3 turns"), ...(plan?.chances ?? []).map(([label, figure]) => html("li", {}, html("b", {}, figure), " ", label)));
    byId("alternatives").replaceChildren(...this.plans.flatMap((each, place) => {
      const button = html("button", {}, html("span", {}, html("b", {}, `${rank(each, place)}: `), each.text));
      button.addEventListener("click", () => this.show(place));
      return place === index ? [] : [html("li", {}, button)];
    }));
    if (hadFocus) byId("follow").focus({ preventScroll: true });
  }

  showNext() {
    if (this.plans.length) this.show((this.shown + 1) % this.plans.length);
  }

  follow() {
    if (!this.on) return this.turn(true);
    table?.decide(() => this.play());
  }

  play() {
    return table.play("follow", { plan: this.shown });
  }
}
