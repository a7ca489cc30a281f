// Puts the player of core/site on a dashboard page. It sends Python a `request`, a scene and its settings, which
// comes back with its `view`.

const FIRST_RETRY_MILLISECONDS = 3000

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
    // A request is lost if the server is away. The pauses grow, so that asking again cannot starve a slow answer.
    const ask = (request, pause) => {
        clearTimeout(host.retry)
        setStateValue("request", {...request, pause})
        host.retry = setTimeout(() => ask(request, 1.5 * pause), pause)
    }
    const host = {
        open,
        compute: request => new Promise(resolve => {
            host.waiting = {ticket: Math.random(), resolve}
            ask({...request, ticket: host.waiting.ticket}, FIRST_RETRY_MILLISECONDS)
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
        clearTimeout(host.retry)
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
    if (host.waiting && host.waiting.ticket === data.request?.ticket) {
        clearTimeout(host.retry)
        host.waiting.resolve(data.view)
    }
    return host.stop
}
