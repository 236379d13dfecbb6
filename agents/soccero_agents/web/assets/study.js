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

  /** `shelve` puts the replay on the server. Closing the dialog stops the waiting. */
  async run(title, shelve) {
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
      if (wanted()) location.assign(`${path}.html?match=${table?.key ?? ""}`);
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
