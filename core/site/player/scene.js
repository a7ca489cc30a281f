// A scene on screen: controls beside the charts, the takeaway and the formulas below.

const NOT_LOADED = "This scene could not be loaded. Check the connection, then move a control or reload the page."
const STILL_WAITING = "Still waiting for the server. If it has stopped, start it again, and this scene will follow."
const PATIENCE_MILLISECONDS = 4000

class SceneScreen {
    constructor(player, scene) {
        this.player = player
        this.scene = scene
        this.charts = []
        this.requests = 0
        this.note = prose("p", "", "lesson-note")
        this.notice = make("p", {className: "lesson-notice", role: "status"})
        this.stage = make("div", {className: "lesson-charts"})
        this.words = make("div", {className: "lesson-words", ariaLive: "polite"})
        this.formula = make("div", {className: "lesson-formula"})
        this.revealSwitch = scene.guess && toggle("Reveal", player.place.reveal, shown => player.reveal(shown))
        this.notStored = this.fallBackToStored()
        this.element = make(
            "section", {className: scene.isCalculator ? "lesson-scene lesson-calculator" : "lesson-scene"},
            make("header", {}, prose("h2", scene.question), this.notice),
            make("div", {className: "lesson-controls"}, this.controls(), this.note, player.shareAndReset()),
            this.stage,
            make("div", {className: "lesson-takeaway"}, this.words, this.revealSwitch),
            this.formula,
        )
    }

    get settings() {
        return Object.fromEntries(this.scene.controls.map(({name}) => [name, this.player.place.settings[name]]))
    }

    get onOwnTable() {
        return Boolean(this.scene.table && this.player.host.compute && this.player.place.own)
    }

    /** A link may ask a static site for a number that it does not hold. Returns what to say about that. */
    fallBackToStored() {
        if (this.player.host.compute) return ""
        const {settings} = this.player.place
        const missing = this.scene.controls.filter(control => !holds(this.scene, control, settings[control.name]))
        const named = missing.map(({name, label}) => `${label} ${settings[name]}`).join(" and ")
        const shown = missing.map(control => `${control.label} ${control.default}`).join(" and ")
        for (const control of missing) settings[control.name] = control.default
        return named && `<b>The link asked for ${named}, which this copy does not hold.</b> It shows ${shown}.`
    }

    controls() {
        const {host, place} = this.player
        const anyNumber = Boolean(host.compute) || this.scene.isCalculator
        const widgets = this.scene.controls.map(control => {
            const change = setting => {
                this.notStored = ""
                this.player.set(control.name, setting)
            }
            return CONTROLS[control.kind](control, place.settings[control.name], change, anyNumber)
        })
        const chooseTable = own => this.player.useOwnTable(own)
        return [...widgets, this.scene.table && host.compute && toggle("Use my table", this.onOwnTable, chooseTable)]
    }

    /** Promises the view for the present settings. */
    ask() {
        const {host, lesson} = this.player
        const {scene, settings, onOwnTable: own} = this
        const invalid = this.element.querySelector("input:invalid")
        if (invalid) return {refusal: invalid.dataset.advice}
        if (own || !isStored(scene, settings)) return host.compute({scene: scene.label, settings, own})
        return storedView(lesson, scene, settings)
    }

    async load() {
        const request = ++this.requests
        this.element.ariaBusy = "true"
        const admitDelay = () => request === this.requests && refill(this.notice, STILL_WAITING)
        const delay = setTimeout(admitDelay, PATIENCE_MILLISECONDS)
        const [view, Plotly] = await Promise.all([this.ask(), plotly()]).catch(() => [{refusal: NOT_LOADED}])
        clearTimeout(delay)
        if (request !== this.requests) return // a later setting has overtaken this one
        this.view = view
        this.Plotly = Plotly
        this.show()
        this.element.ariaBusy = "false"
    }

    show() {
        const {view, scene, player} = this
        const revealed = !scene.guess || player.place.reveal
        if (scene.guess) this.revealSwitch.firstChild.checked = revealed
        if (!view) return
        this.note.innerHTML = view.table ?? scene.table ?? ""
        this.notice.innerHTML = view.notice ?? this.notStored
        refill(this.formula, revealed && view.formula?.map(pieces => prose("div", pieces)))
        if (view.refusal) refill(this.words, prose("p", view.refusal, "lesson-refusal"))
        else if (revealed) refill(this.words, make("p", {}, this.verdict(), prose("span", view.takeaway)))
        else refill(this.words, this.prediction())
        this.drawCharts(view.charts ?? [], revealed)
    }

    get guess() {
        return this.view.guess ?? this.scene.guess
    }

    /** A vote counts only for the options that it was cast among. */
    get voteKey() {
        return `${this.scene.label}: ${this.guess?.options}`
    }

    prediction() {
        const {guess, voteKey, player: {answers}} = this
        const vote = said => answers.set(voteKey, said)
        const options = radios("Your prediction", guess.options, answers.get(voteKey), vote)
        return [prose("p", `<b>Predict.</b> ${guess.prompt}`), options]
    }

    verdict() {
        const said = this.player.answers.get(this.voteKey)
        if (said === undefined) return null
        const {options} = this.guess
        const right = said === this.view.answer
        const text = right ? "✓ As you predicted" : `You said: ${options[said]}. Answer: ${options[this.view.answer]}.`
        return make("span", {className: `lesson-badge lesson-${right ? "right" : "wrong"}`}, text)
    }

    drawCharts(charts, revealed) {
        while (this.charts.length > charts.length) this.charts.pop().remove()
        while (this.charts.length < charts.length) {
            this.charts.push(new Chart(this.Plotly))
            this.stage.append(this.charts.at(-1).element)
        }
        // All take their places before any measures its own.
        this.charts.forEach((chart, at) => chart.take(charts[at], revealed))
        this.charts.forEach(chart => chart.draw())
    }

    remove() {
        this.requests++
        this.drawCharts([])
    }
}
