// The panel that asks for a decision: its words, its four buttons, and the question before a move that may be a slip.

class Decision {
  constructor() {
    this.offers = [];
    this.asked = null;
    // The buttons outlive the moves, so that a click is not lost between press and release.
    this.buttons = [1, 2, 3, 4].map((place) => html("button", { "aria-keyshortcuts": place }));
    byId("buttons").append(...this.buttons);
    this.buttons.forEach((button, index) => button.addEventListener("click", () => this.at(index + 1)?.act()));
    byId("confirm").addEventListener("click", () => this.confirm());
  }

  say(whose, heading, advice, yours) {
    byId("decision").classList.toggle("yours", yours);
    for (const [id, text] of Object.entries({ whose, heading, advice })) byId(id).textContent = text;
    this.compare([]);
  }

  /** List plans, each `[style, plan]`, by the look of their arrows. */
  compare(plans) {
    const titles = { played: "Played (dashed): ", better: "Better (solid): " };
    byId("compared").replaceChildren(...plans.map(([style, { text, chances }]) =>
      html("li", { class: style }, html("b", {}, titles[style]), text, html("small", {}, chances.map((chance) => chance.join(" ")).join(" · ")))));
  }

  refuse(reason) {
    byId("refusal").textContent = reason;
  }

  at(place) {
    return this.offers.find((offer) => offer.place === place);
  }

  /** A button that changes its meaning gives up the focus, so that a second Enter cannot press the new one. */
  offer(offers) {
    this.offers = offers;
    this.buttons.forEach((button, index) => {
      const { name = "", label, hint = "", allowed = true, main = false } = this.at(index + 1) ?? {};
      if (name !== button.dataset.name && button === document.activeElement) byId("pitch").focus({ preventScroll: true });
      filled(button, { class: main && allowed ? "primary" : "", "data-name": name, "aria-disabled": !(name && allowed) }, []);
      button.replaceChildren(...(name ? [html("kbd", { "aria-hidden": true }, index + 1), label, html("small", {}, hint)] : []));
    });
  }

  /** Put a question about `subject`, which `act` answers. True if it stood already, as a second press is a yes. */
  ask(subject, question, act) {
    if (this.asked?.subject === subject) return true;
    this.asked = { subject, act };
    this.refuse("");
    byId("asking").hidden = false;
    byId("question").textContent = question;
    return false;
  }

  confirm() {
    return this.asked?.act();
  }

  withdraw() {
    this.asked = null;
    byId("asking").hidden = true;
  }
}
