-- A script of release 1.1. Never edit it.
--
-- The scene has a tail of four bones, whose first is `tailRoot`. `setupFile` is a setup of it.

global tailRoot
global setupFile
(
    springchain.fit tailRoot name:"Fitted"
    springchain.bakeSetup "Fitted" keep_edits:true
    springchain.bakeFile setupFile keep_edits:true
    local report = springchain.bake tailRoot reduce:0.01 interpolation:#spline tip:#own root_turn:0.5 keep_edits:true
    assert (report.loop == false)
    report = springchain.bake tailRoot hinge:[0, 0, 1] hinge_range:#(-90, 45) poses:#(5) range:(interval 2 11)
    assert (report.frames == 10)
    assert ((springchain.unbake()) == 4)
    springchain.fit()
    springchain.press "fit"
    springchain.press "hit_pose"
    springchain.press "copy_pose"
    springchain.press "paste_pose"
    springchain.press "clear_pose"
    springchain.press "add_box"
    springchain.press "add_floor"
)
