// Plotly draws Play and Step as plain shapes. This lets Tab reach them, and Enter or Space press them.
if (!window.foldwiseKeys) {
    window.foldwiseKeys = new MutationObserver(() => {
        for (const button of document.querySelectorAll(".updatemenu-button:not([tabindex])")) {
            button.setAttribute("tabindex", "0")
            button.setAttribute("role", "button")
        }
    })
    window.foldwiseKeys.observe(document.body, {childList: true, subtree: true})
    addEventListener("keydown", event => {
        if (!event.target.matches(".updatemenu-button") || !["Enter", " "].includes(event.key)) return
        event.preventDefault()
        event.target.dispatchEvent(new MouseEvent("click"))
    })
}
