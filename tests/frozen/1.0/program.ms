-- A script of release 1.0. Never edit it.
--
-- The scene has a tail of four bones, whose first is `tailRoot`. `setupFile` is a setup of it.

global tailRoot
global setupFile
(
    local report = springchain.bake tailRoot spring:0.7 twist:#(0.5, 0.9) range:(interval 2 11) name:"Tail"
    assert (report.frames == 10)
    report = springchain.bakeSetup "Tail" replace_edits:true
    assert (report.frames == 10)
    assert ((springchain.unbake tailRoot range:(interval 2 5)) == 4)
    springchain.bake tailRoot preset:#hair loop:true range:(interval 0 8)
    springchain.bakeFile setupFile replace_edits:true
    springchain.show()
    springchain.press "bake"
    assert ((springchain.unbake replace_edits:true) == 4)
    assert (springchain.showPanel != undefined)
    assert (springchain.selftest != undefined)
    assert (springchain.uninstall != undefined)
    springchain.press "unbake"
    springchain.press "add_capsule"
    springchain.press "add_wind"
    springchain.press "add_explosion"
)
