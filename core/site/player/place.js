// Where a visitor is: the address holds the scene and its settings, and the tab remembers their answers.

/** A value that makes no sense falls back to the default. */
function settingFrom(text, control) {
    if (control.kind === "number") {
        const [low, high] = control.options
        return /^\d+$/.test(text) && low <= +text && +text <= high ? +text : control.default
    }
    return control.options.find(option => String(option) === text) ?? control.default
}

/** Scenes that use one name share its setting. */
const controlsOf = lesson => lesson.scenes.flatMap(scene => scene.controls)

function placeFrom(query, lesson) {
    const given = new URLSearchParams(query)
    const settings = controlsOf(lesson).map(control => [control.name, settingFrom(given.get(control.name), control)])
    return {
        stop: lesson.stops.includes(given.get("scene")) ? given.get("scene") : lesson.stops[0],
        settings: Object.fromEntries(settings),
        own: given.get("own") === "true",
        present: given.get("present") === "true",
        reveal: given.get("reveal") === "true",
    }
}

/** Only what differs from the defaults. */
function queryOf({stop, settings = {}, own, present, reveal}, lesson) {
    const query = new URLSearchParams(stop === lesson.stops[0] ? {} : {scene: stop})
    for (const {name, default: usual} of controlsOf(lesson)) {
        if ((settings[name] ?? usual) !== usual) query.set(name, settings[name])
    }
    if (own) query.set("own", true)
    if (present) query.set("present", true)
    if (reveal) query.set("reveal", true)
    return String(query)
}

/** Lasts as long as the tab. Where storage is denied, as in some frames, it lasts as long as the page. */
class Memory {
    constructor(name) {
        this.name = `foldwise.${name}`
        try {
            this.values = JSON.parse(sessionStorage.getItem(this.name)) ?? {}
        } catch {
            this.values = {}
        }
    }

    get(key) {
        return this.values[key]
    }

    set(key, value) {
        this.replace({...this.values, [key]: value})
    }

    replace(values) {
        this.values = values
        try {
            sessionStorage.setItem(this.name, JSON.stringify(values))
        } catch {
            // `values` still holds them.
        }
    }
}
