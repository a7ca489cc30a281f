// A scene on screen: controls beside the charts, the takeaway and the formulas below.

const NOT_LOADED = "This scene could not be loaded. Check the connection, then move a control or reload the page."

class SceneScreen {
    constructor(player, scene) {
        this.player = player
        this.scene = scene
        this.charts = []
        this.requests = 0
        this.note = prose("p", "", "lesson-note")
        this.stage = make("div", {className: "lesson-charts"})
        this.words = make("div", {className: "lesson-words", ariaLive: "polite"})
        this.formula = make("div", {className: "lesson-formula"})
        this.revealSwitch = scene.guess && toggle("Reveal", player.place.reveal, shown => player.reveal(shown))
        this.notStored = this.fallBackToStored()
        this.element = make(
            "section", {className: "lesson-scene"},
            prose("h2", scene.question),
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
        return Boolean(this.scene.table && this.player.host.compute && this.player.tab.get("ownTable"))
    }

    /** A link may ask a static site for a number that it does not hold. Returns what to say about that. */
    fallBackToStored() {
        if (this.player.host.compute) return ""
        const {settings} = this.player.place
        const missing = this.scene.controls.filter(({name, stored}) => !stored.includes(settings[name]))
        const named = missing.map(({name, label}) => `${label} ${settings[name]}`).join(" and ")
        for (const control of missing) settings[control.name] = control.default
        return named && `<b>The link asked for ${named}, which this copy does not hold.</b>`
    }

    controls() {
        const {host, place, tab} = this.player
        const widgets = this.scene.controls.map(control => {
            const change = setting => {
                this.notStored = ""
                this.player.set(control.name, setting)
            }
            return CONTROLS[control.kind](control, place.settings[control.name], change, Boolean(host.compute))
        })
        const chooseTable = own => {
            tab.set("ownTable", own)
            this.load()
        }
        return [...widgets, this.scene.table && host.compute && toggle("Use my table", this.onOwnTable, chooseTable)]
    }

    async load() {
        const {host, lesson} = this.player
        const request = ++this.requests
        this.element.ariaBusy = "true"
        const asked = this.onOwnTable || !isStored(this.scene, this.settings)
            ? host.compute({scene: this.scene.label, settings: this.settings, own: this.onOwnTable})
            : storedView(lesson, this.scene, this.settings)
        const [view, Plotly] = await Promise.all([asked, plotly()]).catch(() => [{refusal: NOT_LOADED}])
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
        this.note.innerHTML = `${view.table ?? scene.table ?? ""} ${this.notStored}`.trim()
        this.formula.innerHTML = revealed && view.formula ? view.formula.join("") : ""
        if (view.refusal) refill(this.words, prose("p", view.refusal, "lesson-refusal"))
        else if (revealed) refill(this.words, make("p", {}, this.verdict(), prose("span", view.takeaway)))
        else refill(this.words, this.prediction())
        this.drawCharts(view.charts ?? [], revealed)
    }

    prediction() {
        const {label, guess} = this.scene
        const {answers} = this.player
        const options = radios("Your prediction", guess.options, answers.get(label), said => answers.set(label, said))
        return [prose("p", `<b>Predict.</b> ${guess.prompt}`), options]
    }

    verdict() {
        const said = this.player.answers.get(this.scene.label)
        if (said === undefined) return null
        const right = said === this.view.answer
        const text = right ? "✓ As you predicted" : `You said: ${this.scene.guess.options[said]}`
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
