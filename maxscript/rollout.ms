-- The compact window. Its words and its state are in Python, in springchain.max._form.

global springchainRollout

rollout springchainRollout "springchain" width:220
(
    local form
    local selectionEvents

    label presetLabel "" across:2 align:#left width:80 offset:[0, 3]
    dropdownList presetList "" align:#right width:110
    label springLabel "" across:2 align:#left width:100
    spinner springSpinner "" range:[0, 1, 0] scale:0.01 align:#right fieldWidth:50
    label twistLabel "" across:2 align:#left width:100
    spinner twistSpinner "" range:[0, 1, 0] scale:0.01 align:#right fieldWidth:50
    label inertiaLabel "" across:2 align:#left width:100
    spinner inertiaSpinner "" range:[0, 1, 0] scale:0.01 align:#right fieldWidth:50
    label flexLabel "" across:2 align:#left width:100
    spinner flexSpinner "" range:[0, 1, 0] scale:0.01 align:#right fieldWidth:50
    label matchLabel "" across:2 align:#left width:100
    spinner matchSpinner "" range:[0, 1, 0] scale:0.01 align:#right fieldWidth:50

    checkbox loopBox "" across:2 width:94
    checkbox collisionBox "" width:94
    checkbox rangeBox "" across:3 width:64
    spinner firstSpinner "" range:[-100000, 100000, 0] type:#integer align:#right fieldWidth:44
    spinner lastSpinner "" range:[-100000, 100000, 0] type:#integer align:#right fieldWidth:44
    button highlightedButton "" width:194

    button fitButton "" width:194 height:24
    button bakeButton "" across:2 width:94 height:30
    button unbakeButton "" width:94 height:30
    checkbox liveBox "" width:194
    timer liveTimer "" interval:40 active:false
    button capsuleButton "" across:2 width:94
    button boxButton "" width:94
    button floorButton "" across:2 width:94
    button windButton "" width:94
    button explosionButton "" across:2 width:94
    button linkButton "" width:94
    button mirrorButton "" across:2 width:94
    button panelButton "" width:94
    button hitPoseButton "" across:2 width:94
    button clearPoseButton "" width:94
    button copyPoseButton "" across:2 width:94
    button pastePoseButton "" width:94
    button straightenButton "" across:2 width:94
    button bindPoseButton "" width:94
    label statusLabel "" align:#left width:194 height:42

    fn showSetting title field key =
    (
        title.text = form.caption key
        field.tooltip = form.hint key
        field.enabled = form.applies key
        field.value = form.number key
    )

    fn showButton control key =
    (
        control.text = form.caption key
        control.tooltip = form.hint key
    )

    fn refresh =
    (
        presetList.selection = form.preset_index()
        loopBox.checked = form.flag "loop"
        collisionBox.checked = form.flag "collision"
        rangeBox.checked = form.flag "range"
        showSetting springLabel springSpinner "spring"
        showSetting twistLabel twistSpinner "twist"
        showSetting inertiaLabel inertiaSpinner "inertia"
        showSetting flexLabel flexSpinner "flex"
        showSetting matchLabel matchSpinner "pose_match"
        firstSpinner.value = form.number "first"
        lastSpinner.value = form.number "last"
        firstSpinner.enabled = rangeBox.checked
        lastSpinner.enabled = rangeBox.checked
        liveBox.checked = form.is_live()
        liveTimer.active = liveBox.checked
    )

    fn followSelection event handles =
    (
        statusLabel.text = form.follow()
        refresh()
    )

    fn press action =
    (
        statusLabel.text = form.perform action
        refresh()
    )

    on springchainRollout open do
    (
        form = ((python.import "importlib").import_module "springchain.max._form").shared_form()
        presetLabel.text = form.caption "preset"
        presetList.items = form.preset_captions()
        showButton loopBox "loop"
        showButton collisionBox "collision"
        showButton rangeBox "range"
        showButton fitButton "fit"
        showButton bakeButton "bake"
        showButton unbakeButton "unbake"
        showButton liveBox "live_bake"
        showButton capsuleButton "add_capsule"
        showButton boxButton "add_box"
        showButton floorButton "add_floor"
        showButton windButton "add_wind"
        showButton explosionButton "add_explosion"
        showButton linkButton "link_chains"
        showButton hitPoseButton "hit_pose"
        showButton clearPoseButton "clear_pose"
        showButton copyPoseButton "copy_pose"
        showButton pastePoseButton "paste_pose"
        showButton highlightedButton "highlighted"
        showButton mirrorButton "mirror"
        showButton straightenButton "straighten"
        showButton bindPoseButton "bind_pose"
        showButton panelButton "show_panel"
        followSelection undefined undefined
        selectionEvents = NodeEventCallback mouseUp:true selectionChanged:followSelection
    )

    on springchainRollout close do
    (
        if selectionEvents != undefined do selectionEvents.enabled = false
        if form != undefined do form.put_live false
    )

    on presetList selected index do
    (
        form.put_preset index
        refresh()
    )

    on springSpinner changed amount do form.put_number "spring" amount
    on twistSpinner changed amount do form.put_number "twist" amount
    on inertiaSpinner changed amount do form.put_number "inertia" amount
    on flexSpinner changed amount do form.put_number "flex" amount
    on matchSpinner changed amount do form.put_number "pose_match" amount
    on firstSpinner changed frame do form.put_number "first" frame
    on lastSpinner changed frame do form.put_number "last" frame
    on loopBox changed isChecked do form.put_flag "loop" isChecked
    on collisionBox changed isChecked do form.put_flag "collision" isChecked

    on rangeBox changed isChecked do
    (
        form.put_flag "range" isChecked
        refresh()
    )

    on liveBox changed isChecked do
    (
        form.put_live isChecked
        refresh()
    )

    on liveTimer tick do
    (
        if form.advance_live() do
        (
            statusLabel.text = form.news()
            refresh()
        )
    )

    on fitButton pressed do press "fit"
    on bakeButton pressed do press "bake"
    on unbakeButton pressed do press "unbake"
    on capsuleButton pressed do press "add_capsule"
    on boxButton pressed do press "add_box"
    on floorButton pressed do press "add_floor"
    on windButton pressed do press "add_wind"
    on explosionButton pressed do press "add_explosion"
    on linkButton pressed do press "link_chains"
    on hitPoseButton pressed do press "hit_pose"
    on clearPoseButton pressed do press "clear_pose"
    on copyPoseButton pressed do press "copy_pose"
    on pastePoseButton pressed do press "paste_pose"
    on highlightedButton pressed do press "highlighted"
    on mirrorButton pressed do press "mirror"
    on straightenButton pressed do press "straighten"
    on bindPoseButton pressed do press "bind_pose"
    on panelButton pressed do press "show_panel"
)
