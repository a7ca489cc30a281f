// One chart of a scene, with Play and Step if it has steps.

const PLAY_MILLISECONDS = 5000
const LONGEST_STEP_MILLISECONDS = 1200
const USUAL_FONT_PIXELS = 15

class Chart {
    constructor(Plotly) {
        this.Plotly = Plotly
        this.title = make("figcaption")
        this.plot = make("div")
        this.frame = make("div", {className: "lesson-plot", role: "img"}, this.plot)
        this.playButton = button("Play", () => this.timer ? this.pause() : this.play())
        this.scrubber = make("input", {type: "range", ariaLabel: "Step of the animation"})
        this.scrubber.oninput = () => this.jump(this.scrubber.valueAsNumber)
        const stepButton = button("Step", () => this.jump(this.nextStep))
        this.steering = make("div", {className: "lesson-steps"}, this.playButton, stepButton, this.scrubber)
        this.element = make("figure", {}, this.title, this.frame, this.steering)
        this.watcher = new ResizeObserver(() => this.size !== this.sizeNow() && this.draw())
        this.watcher.observe(this.frame)
    }

    get nextStep() {
        return (this.step + 1) % this.chart.steps.length
    }

    /** Until `revealed`, secret marks are left out, and an animation stands at its first step. */
    take(chart, revealed) {
        this.pause()
        this.chart = chart
        this.revealed = revealed
        this.step = revealed && chart.opensOnLast ? chart.steps.length - 1 : 0
        this.element.style.flexGrow = chart.width
        this.steering.hidden = chart.steps.length === 0
        this.scrubber.max = chart.steps.length - 1
    }

    sizeNow() {
        return `${this.frame.clientWidth} ${this.frame.clientHeight}`
    }

    draw() {
        if (!this.frame.clientWidth) return
        const {title, data, layout, steps} = this.chart
        const step = steps[this.step]
        this.title.innerHTML = step?.title ?? title
        const traces = [...step?.data ?? [], ...data].filter(trace => this.revealed || trace.meta !== "secret")
        // A figure grows with the page's type: it is drawn smaller, and enlarged as a whole.
        const {fontSize, fontFamily} = getComputedStyle(this.frame)
        const zoom = parseFloat(fontSize) / USUAL_FONT_PIXELS
        const size = {width: this.frame.clientWidth / zoom, height: this.frame.clientHeight / zoom}
        Object.assign(this.plot.style, {transform: `scale(${zoom})`, width: `${size.width}px`})
        // Plotly writes into what it is given.
        const figure = structuredClone({data: traces, layout: {...layout, ...size, font: {family: fontFamily}}})
        this.Plotly.react(this.plot, {...figure, config: {displayModeBar: false}})
        this.size = this.sizeNow()
        this.scrubber.value = this.step
        paintSlider(this.scrubber)
        this.scrubber.ariaValueText = step?.label
        this.frame.ariaLabel = this.title.textContent || "Chart"
    }

    jump(step) {
        this.pause()
        this.step = step
        this.draw()
    }

    play() {
        const advance = () => {
            this.step = this.nextStep
            this.draw()
            if (this.nextStep === 0) this.pause()
        }
        const pace = Math.min(PLAY_MILLISECONDS / this.chart.steps.length, LONGEST_STEP_MILLISECONDS)
        this.timer = setInterval(advance, pace)
        this.playButton.textContent = "Pause"
        advance()
    }

    pause() {
        clearInterval(this.timer)
        this.timer = null
        this.playButton.textContent = "Play"
    }

    remove() {
        this.pause()
        this.watcher.disconnect()
        this.Plotly.purge(this.plot)
        this.element.remove()
    }
}
