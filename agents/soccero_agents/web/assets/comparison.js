// What was played beside the better plan: in words, in chances, and with the reason for the difference.

const STYLES = { played: ["Played", "dashed"], better: ["Better", "solid"] };

/** Its elements outlive the moves, so that they keep the focus. */
class Comparison {
  /** `layer` is the pitch's layer for the arrows. */
  constructor(root, layer) {
    Object.assign(this, { root, layer, plans: {} });
    root.append(
      ...Object.entries(STYLES).map(([style, [title, look]]) =>
        html("label", { class: `plan ${style}`, id: style === "better" ? "better-plan" : "played-plan", title: "Show or hide its arrows" },
          html("input", { type: "checkbox", checked: "" }), html("span", {}, html("b", {}, title), " ", html("i", {}, look), " ", html("span")))),
      html("p", { id: "why" }),
      html("table", { id: "prospects" }));
    root.addEventListener("change", () => this.draw());
  }

  show(pitch, { played, better, why = "", chances = [] }) {
    Object.assign(this, { pitch, plans: { played, better } });
    for (const [style, plan] of Object.entries(this.plans)) {
      const words = [plan?.text ?? (played && style === "better" ? "Nothing that matters." : "None."), " ", ...(plan?.notation ? [html("code", {}, plan.notation)] : [])];
      this.root.querySelector(`.${style} span span`).replaceChildren(...words);
    }
    byId("why").replaceChildren(...(why ? [html("b", {}, "Why: "), why] : []));
    const row = (style, column) => html("tr", { class: style }, html("th", { scope: "row" }, STYLES[style][0]), ...chances.map((each) => html("td", {}, each[column])));
    byId("prospects").replaceChildren(...(!chances.length ? [] : [
      html("tr", {}, html("td", {}, "Within 3 turns"), ...chances.map(([label]) => html("th", { scope: "col" }, label))),
      row("played", 1), ...(better ? [row("better", 2)] : [])]));
    this.draw();
  }

  draw() {
    const shown = Object.entries(this.plans).filter(([style, plan]) => plan && this.root.querySelector(`.${style} input`).checked);
    this.pitch.layers[this.layer].replaceChildren(...planArrows(this.pitch, Object.fromEntries(shown.map(([style, { steps }]) => [style, steps]))));
  }
}
