// Puts the player of core/site on a dashboard page. It sends Python a `request`, a scene and its settings, which
// comes back with its `view`.

const hosts = new WeakMap()

function load(tag, properties) {
    return new Promise((onload, onerror) => {
        document.head.append(Object.assign(document.createElement(tag), properties, {onload, onerror}))
    })
}

/** Streamlit follows the address as it does after Back. Its own `switch_page` would leave a stray step in the history. */
function open(path, query) {
    const address = new URL(path, location)
    address.search = query
    history.pushState({}, "", address)
    dispatchEvent(new PopStateEvent("popstate"))
}

function startHost({parentElement, data, setStateValue}) {
    const root = parentElement.appendChild(document.createElement("div"))
    const host = {
        open,
        compute: request => new Promise(resolve => {
            host.waiting = {ticket: Math.random(), resolve}
            setStateValue("request", {...request, ticket: host.waiting.ticket})
        }),
    }
    window.foldwiseSite ??= Promise.all([
        load("link", {rel: "stylesheet", href: "lessons/player.css"}),
        load("script", {src: "lessons/player.js"}),
    ])
    const player = window.foldwiseSite.then(
        () => new FoldwisePlayer(root, data.slug, host),
        () => void (root.textContent = "The lesson could not be loaded. Check the connection, then reload the page."),
    )
    host.stop = () => {
        hosts.delete(parentElement)
        root.remove()
        player.then(started => started?.remove())
    }
    return host
}

// Streamlit calls this again with each answer.
export default function (component) {
    const {parentElement, data} = component
    if (!hosts.has(parentElement)) hosts.set(parentElement, startHost(component))
    const host = hosts.get(parentElement)
    if (host.waiting && host.waiting.ticket === data.request?.ticket) host.waiting.resolve(data.view)
    return host.stop
}
