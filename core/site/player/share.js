// The Share dialog.

const ON_THIS_COMPUTER = "This address works on this computer only. To reach a class, put the whole folder on a web " +
    "host or in a course page, and share it from there."

/** A dashboard knows its address on the network, and draws the QR code. A static site has only its own address. */
async function reachable(link) {
    if (SERVED) {
        const response = await fetch(new URL(`share?${new URLSearchParams({link})}`, SITE)).catch(() => null)
        if (response?.ok) return response.json()
    }
    const isLocal = ["", "localhost", "127.0.0.1", "[::1]"].includes(link.hostname)
    return {link: link.href, advice: isLocal && ON_THIS_COMPUTER}
}

/** The site's own page opens far sooner than the dashboard's, so that is shared whenever it holds these settings. */
function linkTo({lesson, place, scene, screen}) {
    const query = queryOf({stop: place.stop, settings: screen.settings, reveal: place.reveal}, lesson)
    const link = new URL(!scene || isStored(scene, screen.settings) ? `${lesson.path}.html` : `../${lesson.path}`, SITE)
    link.search = query
    return link
}

async function showShare(player) {
    const {link, code, advice} = await reachable(linkTo(player))
    const address = make("pre", {}, link)
    const zip = make("a", {href: new URL("foldwise-lessons.zip", SITE), download: ""}, "Download all lessons as a site")
    const dialog = make(
        "dialog", {ariaLabel: "Share this lesson", onclose: () => dialog.remove()},
        make("h3", {}, "Share this lesson"),
        code && make("img", {src: code, alt: "QR code of the link"}),
        address,
        advice && prose("p", advice),
        player.screen.onOwnTable && make("p", {}, "The link opens the built-in table, and holds none of your data."),
        SERVED && make("p", {}, zip, ", which needs no server. The first download takes up to a minute to start."),
        make("div", {className: "lesson-buttons"}, copyButton(address), button("Close", () => dialog.close())),
    )
    player.root.append(dialog)
    dialog.showModal()
}
