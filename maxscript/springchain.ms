-- The springchain struct, for scripts and batch runs:
--
--     springchain.bake $Tail01 spring:0.7 loop:true
--
-- Its functions are Python's own. So they take every key of a setup as a keyword, and refuse a
-- misspelt one, which a MAXScript function would ignore.

global springchain
global springchainRollout

struct SpringchainFunctions
(
    fit,
    bake,
    unbake,
    bakeSetup,
    bakeFile,
    press,
    showPanel,
    selftest,
    uninstall,
    _ready, -- Not for scripts.

    fn show =
    (
        destroyDialog springchainRollout
        if _ready() do createDialog springchainRollout style:#(#style_toolwindow, #style_sysmenu)
    )
)

(
    local folder = getFilenamePath (getSourceFileName())
    local searchPath = (python.import "sys").path
    searchPath.insert 0 folder
    local bridge = (python.import "importlib").import_module "springchain.max._script"

    springchain = SpringchainFunctions()
    springchain.fit = bridge.fit
    springchain.bake = bridge.bake
    springchain.unbake = bridge.unbake
    springchain.bakeSetup = bridge.bake_setup
    springchain.bakeFile = bridge.bake_file
    springchain.press = bridge.press
    springchain.showPanel = bridge.show_panel
    springchain.selftest = bridge.run_selftest
    springchain.uninstall = bridge.uninstall
    springchain._ready = bridge.is_ready

    -- An upgrade closes the old release's window.
    if springchainRollout != undefined do destroyDialog springchainRollout
    fileIn (folder + "rollout.ms")
    bridge.add_menu()
)
