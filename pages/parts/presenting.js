// A remote sends Page Down. While presenting, that shuffles, whatever was touched last.
window.foldwiseClicker ??= event => {
    const button = document.querySelector(".st-key-shuffle button:enabled")
    if (event.key !== "PageDown" || !button || new URLSearchParams(location.search).get("present") !== "true") return
    event.preventDefault()
    button.click()
}
addEventListener("keydown", window.foldwiseClicker, {capture: true})
