// The player: one lesson, its bar, its keys and its address. Every number but the Calculator's comes from the core.

const CLICKER_KEYS = {PageDown: 1, PageUp: -1}

/**
 * `host` is the page around it:
 *   open(path, query)  goes to another lesson;
 *   index              if given, is the address of the list of lessons;
 *   compute(request)   if given, promises a view that is not stored.
 */
window.FoldwisePlayer = class {
    constructor(root, slug, host) {
        this.root = root
        this.host = host
        this.lesson = LESSONS.find(lesson => lesson.slug === slug)
        this.path = location.pathname
        this.answers = new Memory(`answers.${slug}`)
        this.tab = new Memory("tab")
        this.listening = new AbortController()
        const options = {capture: true, signal: this.listening.signal} // capturing, to come before any control
        addEventListener("keydown", event => this.onKey(event), options)
        addEventListener("popstate", () => this.comeBack(), options)
        addEventListener("pageshow", event => event.persisted && this.comeBack(), options)
        root.classList.add("lesson")
        this.place = placeFrom(location.search, this.lesson)
        const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload"
        this.place.reveal ||= reloaded && this.tab.get("revealed") === location.href
        this.build()
        plotly().catch(() => {}) // it loads while a quiz is read; a scene reports a failure
    }

    get scene() {
        return this.lesson.scenes.find(scene => scene.label === this.place.stop)
    }

    /** The address never says that an answer is out, or Back would reveal it. Only a reload finds that again. */
    writeAddress(how = "replaceState") {
        const address = new URL(location)
        address.search = queryOf({...this.place, reveal: false}, this.lesson)
        // Browsers limit how often a page may do this, and a sandboxed frame may not at all.
        try {
            history[how](history.state, "", address)
        } catch {
            return
        }
        this.tab.set("revealed", this.place.reveal && location.href)
    }

    comeBack() {
        if (location.pathname !== this.path) return
        this.place = {...placeFrom(location.search, this.lesson), reveal: false}
        this.build()
    }

    build() {
        const focused = this.root.contains(document.activeElement) && document.activeElement.dataset.role
        this.screen?.remove?.()
        const closing = this.place.stop === this.lesson.stops.at(-1) ? codeScreen : quizScreen
        this.screen = this.scene ? new SceneScreen(this, this.scene) : closing(this)
        this.root.classList.toggle("lesson-presenting", this.place.present)
        refill(this.root, this.bar(), this.screen.element)
        this.focus(focused)
        this.writeAddress()
        this.screen.load?.()
    }

    /** Unless it stays on the bar, the focus goes to the question, from which one Tab reaches the first control. */
    focus(role) {
        if (window !== top && !document.hasFocus()) return // the page around a frame keeps its keys
        const question = Object.assign(this.root.querySelector("h2"), {tabIndex: -1})
        const element = this.root.querySelector(`[data-role="${role}"]:enabled`) ?? question
        element.focus({preventScroll: true})
    }

    /** Marks an element as the one to get the focus back when the screen is rebuilt. */
    keepsFocus(role, element) {
        element.dataset.role = role
        return element
    }

    bar() {
        const {lesson, place, host} = this
        const stops = radios("Scene", lesson.stops, lesson.stops.indexOf(place.stop), at => this.go(lesson.stops[at]))
        stops.querySelectorAll("input").forEach((input, at) => this.keepsFocus(`stop ${at}`, input))
        const arrow = (sign, ariaLabel, by) => {
            const disabled = !this.neighbour(by)
            return this.keepsFocus(ariaLabel, button(sign, () => this.move(by), {ariaLabel, disabled}))
        }
        const moves = [arrow("‹", "Previous", -1), arrow("›", "Next", 1)]
        return make(
            "nav", {},
            make(
                "h1", {},
                host.index && make("a", {href: host.index, ariaLabel: "All lessons", title: "All lessons"}, "☰"),
                `${LESSONS.indexOf(lesson) + 1} · ${lesson.title}`,
            ),
            stops,
            make("div", {className: "lesson-buttons"}, moves, toggle("Present", place.present, on => this.present(on))),
        )
    }

    shareAndReset() {
        const reset = this.keepsFocus("Reset", button("Reset", () => this.reset()))
        return make("div", {className: "lesson-buttons"}, button("Share", () => showShare(this)), reset)
    }

    onKey(event) {
        if (!CLICKER_KEYS[event.key] || event.ctrlKey || event.metaKey) return // those switch the browser's tabs
        event.preventDefault()
        event.stopPropagation()
        this.root.querySelector("dialog")?.close()
        this.move(CLICKER_KEYS[event.key])
    }

    /** The stop before or after this one, which may be in another lesson. */
    neighbour(by) {
        const all = LESSONS.flatMap(lesson => lesson.stops.map(stop => ({lesson, stop})))
        return all[all.findIndex(({lesson, stop}) => lesson === this.lesson && stop === this.place.stop) + by]
    }

    move(by) {
        // A remote has only Next, which must not skip a hidden answer.
        if (by > 0 && this.scene?.guess && !this.place.reveal) return this.reveal(true)
        const {lesson, stop} = this.neighbour(by) ?? {}
        if (lesson === this.lesson) this.go(stop)
        else if (lesson) this.leaveFor(lesson, stop)
    }

    /** The seed goes along. Other settings are a lesson's own, and wait in the tab until one comes back. */
    leaveFor(lesson, stop) {
        const {settings, own, present} = this.place
        this.tab.set(`settings.${this.lesson.slug}`, settings)
        const theirs = {...this.tab.get(`settings.${lesson.slug}`), seed: settings.seed}
        this.host.open(lesson.path, queryOf({stop, settings: theirs, own, present}, lesson))
    }

    go(stop) {
        Object.assign(this.place, {stop, reveal: false})
        this.writeAddress("pushState")
        this.build()
    }

    set(name, setting) {
        this.place.settings[name] = setting
        this.writeAddress()
        this.screen.load()
    }

    useOwnTable(own) {
        this.place.own = own
        this.writeAddress()
        this.screen.load()
    }

    reveal(shown) {
        this.place.reveal = shown
        this.writeAddress()
        this.screen.show()
    }

    present(on) {
        this.place.present = on
        this.root.classList.toggle("lesson-presenting", on)
        this.writeAddress()
    }

    reset() {
        this.answers.replace({})
        this.tab.set(`settings.${this.lesson.slug}`, {})
        this.place = {...placeFrom("", this.lesson), stop: this.place.stop, present: this.place.present}
        this.build()
    }

    /** For a host that goes on without it. */
    remove() {
        this.listening.abort()
        this.screen.remove?.()
        this.tab.set("revealed", false)
    }
}
