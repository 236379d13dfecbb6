// Having a match or a replay's file analysed, with its progress shown, and then going to the report.

const POLL = 250; // milliseconds

class Study {
  constructor() {
    this.current = null;
    byId("analyse").addEventListener("click", () => this.ofMatch());
    for (const id of ["open", "open-too"]) byId(id).addEventListener("click", () => byId("file").click());
    byId("file").addEventListener("change", ({ target }) => {
      const [file] = target.files;
      if (file) this.ofFile(file);
      target.value = ""; // so that the same file can be opened again
    });
  }

  ofMatch() {
    return this.run("Analysing the match", () => request(`${table.path}/replays`, {}));
  }

  ofFile(file) {
    return this.run(`Analysing ${file.name}`, async () => {
      const [size, limit] = [file.size, DATA.replayBytes].map((bytes) => bytes.toLocaleString("en"));
      if (file.size > DATA.replayBytes) throw new Error(`The file has ${size} bytes, and the limit is ${limit}.`);
      return request("/replays", file);
    });
  }

  /** A replay that is on the server already, which an address gives as `analyse`, with perhaps a `move` and a `match`. */
  ofAddress(asked) {
    const arrive = (page) => location.replace(`${page}?match=${encodeURIComponent(asked.get("match") ?? "")}${asked.has("move") ? `#move=${Number(asked.get("move"))}` : ""}`);
    if (!table) new Stage(DATA.ground).show(DATA.frame);
    byId("study").addEventListener("close", () => (history.length > 1 ? history.back() : location.assign("#")), { once: true });
    return this.run("Analysing the match", async () => ({ key: encodeURIComponent(asked.get("analyse")) }), arrive);
  }

  /** `shelve` puts the replay on the server, and `arrive` goes to its report. Closing the dialog stops the waiting. */
  async run(title, shelve, arrive = (page) => location.assign(`${page}?match=${table?.key ?? ""}`)) {
    const mine = (this.current = {});
    const wanted = () => this.current === mine && byId("study").open;
    byId("study-title").textContent = title;
    this.draw(0, "");
    byId("study").showModal();
    try {
      const path = `/replays/${(await shelve()).key}/analysis`;
      let progress = await request(path, {});
      while (wanted() && !progress.ready) {
        if (progress.failure) throw new Error(progress.failure);
        this.draw(progress.share, "");
        await wait(POLL);
        progress = await request(path);
      }
      if (wanted()) arrive(`${path}.html`);
    } catch (error) {
      if (wanted()) this.draw(0, error.message);
    }
  }

  draw(share, failure) {
    byId("study-share").hidden = Boolean(failure);
    byId("study-share").value = share;
    byId("study-error").textContent = failure;
  }
}
