// The panel that asks for a decision: its words, its four buttons, and the question before a move that may be a slip.

class Decision {
  constructor() {
    this.offers = [];
    this.asked = null;
    // The buttons outlive the moves, so that a click is not lost between press and release.
    this.buttons = [1, 2, 3, 4].map((place) => html("button", { "aria-keyshortcuts": place }));
    byId("buttons").append(...this.buttons);
    this.buttons.forEach((button, index) => button.addEventListener("click", () => this.at(index + 1)?.act()));
    this.comparison = new Comparison(byId("comparison"), "advice");
  }

  /** A `warning` stays in view where the advice has to make room. */
  say({ whose, heading, advice = "", warning = "" }, yours) {
    byId("decision").classList.toggle("yours", yours);
    for (const [id, text] of Object.entries({ whose, heading, advice, warning })) byId(id).textContent = text;
    byId("comparison").hidden = true;
  }

  compare(pitch, review) {
    byId("comparison").hidden = false;
    this.comparison.show(pitch, review);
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
      const { name = "", label, hint = "", allowed = true, main = false, repeats = false } = this.at(index + 1) ?? {};
      if (name !== button.dataset.name) this.release(button);
      filled(button, { class: main && allowed ? "primary" : "", "data-name": name, "aria-disabled": !(name && allowed) }, []);
      button.toggleAttribute("data-repeats", repeats);
      button.replaceChildren(...(name ? [html("kbd", { "aria-hidden": true }, index + 1), label, html("small", {}, hint)] : []));
    });
  }

  release(element) {
    if (element.contains(document.activeElement)) byId("pitch").focus({ preventScroll: true });
  }

  /** Put a question in the place of the buttons. `click` is sent if it is confirmed. */
  ask(question, click) {
    this.asked = click;
    this.refuse("");
    this.release(byId("buttons"));
    byId("asking").hidden = false;
    byId("question").textContent = question;
  }

  withdraw() {
    this.asked = null;
    this.release(byId("asking"));
    byId("asking").hidden = true;
    byId("pitch").removeAttribute("data-repeats");
  }
}
