// Loads Plotly and the stored scenes, from a web host or from disk.

const SITE = new URL(".", document.currentScript.src)
const loaded = new Map()

/** Each file is asked for once, unless that failed. */
function once(name, load) {
    if (!loaded.has(name)) {
        loaded.set(name, load().catch(error => {
            loaded.delete(name)
            throw error
        }))
    }
    return loaded.get(name)
}

function runScript(src) {
    return new Promise((resolve, reject) => {
        const script = make("script", {src, onload: () => resolve(script), onerror: reject})
        document.head.append(script)
    })
}

const unpacked = stream => new Response(stream.pipeThrough(new DecompressionStream("gzip")))

async function runPackedPlotly() {
    const response = await fetch(new URL("plotly.packed", SITE))
    const source = new Blob([await unpacked(response.body).blob()], {type: "text/javascript;charset=utf-8"})
    await runScript(URL.createObjectURL(source))
}

/** The packed copy is a third of the size, but a page on disk may not fetch it, and a strict host may refuse it. */
const plotly = () => once("plotly", async () => {
    const runPlain = () => runScript(new URL("plotly.js", SITE))
    await (SITE.protocol === "file:" ? runPlain() : runPackedPlotly().catch(runPlain))
    return window.Plotly
})

/** All the views of the file that holds these settings. */
function storedViews(lesson, scene, settings) {
    const places = scene.filedBy.map(({name, stored}) => stored.indexOf(settings[name]))
    const name = `scenes/${[lesson.slug, lesson.scenes.indexOf(scene), ...places].join("-")}.js`
    return once(name, async () => {
        const script = await runScript(new URL(name, SITE))
        script.remove()
        const bytes = Uint8Array.from(atob(script.packed), letter => letter.charCodeAt(0))
        return unpacked(new Blob([bytes]).stream()).json()
    })
}

const holds = (scene, {stored}, setting) => scene.isCalculator || stored.includes(setting)
const isStored = (scene, settings) => scene.controls.every(control => holds(scene, control, settings[control.name]))

async function storedView(lesson, scene, settings) {
    const views = await storedViews(lesson, scene, settings)
    if (scene.isCalculator) return calculatorView(views[0], settings)
    return views.find(view => scene.controls.every(({name}) => view.settings[name] === settings[name]))
}
