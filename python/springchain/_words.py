"""The words of the panel, the sidebar and the reports, each in English and in Chinese."""

WORDS = {
    "language": ("English", "中文"),
    "bake": ("Bake", "烘焙"),
    "bake.help": (
        "Give the ticked chains follow-through, as keys over the range.",
        "在范围内为勾选的骨骼链加上跟随动作，并写入关键帧。",
    ),
    "unbake": ("Unbake", "取消烘焙"),
    "unbake.help": (
        "Bring back the ticked chains' own animation over the range.",
        "在范围内恢复勾选的骨骼链的原始动画。",
    ),
    "live_bake": ("Live bake", "实时烘焙"),
    "live_bake.help": (
        "Bake again whenever a value rests, so that the viewport shows it.",
        "参数一停下就重新烘焙，可直接在视口中查看效果。",
    ),
    "live_bake.stopped": ("Live bake is off.", "实时烘焙已关闭。"),
    "live_bake.no_armature": ("Its armature has left the scene.", "它的骨架已不在场景中。"),
    "live_bake.edited": (
        "The baked keys of {} were edited. Press Bake to keep those edits or let them go.",
        "{} 的烘焙关键帧被修改过。请点击“烘焙”，选择保留或放弃这些修改。",
    ),
    "fit": ("Fit", "自动适配"),
    "fit.help": (
        "Sets a character up: finds its chains, and fits colliders to its skin. Select any part.",
        "自动设置角色：查找骨骼链，并按蒙皮适配碰撞体。选择角色的任意部分即可。",
    ),
    # Setups
    "setup": ("Setup", "设置"),
    "setup.default": ("Setup {}", "设置 {}"),
    "setup.new": ("New", "新建"),
    "setup.rename": ("Rename…", "重命名…"),
    "setup.delete": ("Delete", "删除"),
    "setup.load": ("Load from file…", "从文件载入…"),
    "setup.save": ("Save to file…", "保存到文件…"),
    "setup.saved": ("Saved {}", "已保存 {}"),
    "setup.taken": ('A setup named "{}" exists already.', "已存在名为“{}”的设置。"),
    # Pages
    "chain": ("Chains", "骨骼链"),
    "collider": ("Colliders", "碰撞体"),
    "wind": ("Winds", "风"),
    "explosion": ("Explosions", "爆炸"),
    "link": ("Links", "连接"),
    "posing": ("Pose", "姿势"),
    "top": ("Timing", "时间"),
    "chain.hint": (
        "Press Fit. Or select the first joint of a tail, or of each strand of a skirt, and add it.",
        "点击“自动适配”；或选择尾巴的第一个关节、裙子每条骨骼链的第一个关节，然后添加。",
    ),
    "collider.hint": (
        "Select a joint, such as a thigh, and add a collider on it.",
        "选择一个关节（例如大腿），然后在其上添加碰撞体。",
    ),
    "wind.hint": ("Add a wind, and turn it in the viewport.", "添加风，并在视口中旋转它。"),
    "explosion.hint": (
        "Add an explosion at the current frame, and move it in the viewport.",
        "在当前帧添加爆炸，并在视口中移动它。",
    ),
    "link.hint": (
        "Select joints in order to tie them. For a whole skirt, set its chain's Link to ring.",
        "按顺序选择关节以将其连接。整条裙子可将骨骼链的“连接”设为环形。",
    ),
    "add_chain": ("Add selected", "添加所选"),
    "add_capsule": ("Add capsule", "添加胶囊体"),
    "add_sphere": ("Add sphere", "添加球体"),
    "add_box": ("Add box", "添加长方体"),
    "add_plane": ("Add plane", "添加平面"),
    "add_wind": ("Add wind", "添加风"),
    "add_explosion": ("Add explosion", "添加爆炸"),
    "add_link": ("Link selected", "连接所选"),
    "hit_pose": ("Hit pose here", "在此定姿"),
    "hit_pose.help": (
        "The next bake puts the chain on its keyed pose on the current frame",
        "下次烘焙时，骨骼链在当前帧正好处于关键帧姿势",
    ),
    "clear_pose": ("Clear pose", "清除定姿"),
    "clear_pose.help": ("Free the chain again on the current frame", "取消骨骼链在当前帧的定姿"),
    "copy_pose": ("Copy pose", "复制姿势"),
    "copy_pose.help": (
        "Copy the chain's baked pose on the current frame, to paste in any scene",
        "复制骨骼链在当前帧烘焙后的姿势，可粘贴到任何场景",
    ),
    "paste_pose": ("Paste pose", "粘贴姿势"),
    "paste_pose.help": (
        "The next bake puts the chain on the copied pose on the current frame",
        "下次烘焙时，骨骼链在当前帧正好处于所复制的姿势",
    ),
    "straighten": ("Straighten", "拉直"),
    "straighten.help": (
        "Line the chain up with its first bone on the current frame. It is keyed if auto-key is on",
        "在当前帧使骨骼链与第一根骨骼成一直线。开启自动关键帧时会写入关键帧",
    ),
    "bind_pose": ("Bind pose", "绑定姿势"),
    "bind_pose.help": (
        "Put the chain in its bind pose on the current frame. It is keyed if auto-key is on",
        "在当前帧使骨骼链回到绑定姿势。开启自动关键帧时会写入关键帧",
    ),
    "mirror": ("Mirror", "镜像"),
    "mirror.help": (
        "Copy this collider to the character's other side, or update its twin there",
        "把此碰撞体复制到角色的另一侧，或更新另一侧已有的镜像",
    ),
    "highlighted": ("Highlighted", "高亮范围"),
    "highlighted.help": (
        "Take the range that is marked on the time slider. In 3ds Max that is the track bar's "
        "selected keys, and in Blender the preview range",
        "使用时间滑块上高亮的范围。3ds Max 中为轨迹栏上所选的关键帧，Blender 中为预览范围",
    ),
    "use_selected": ("Use selected", "使用所选"),
    "remove": ("Remove", "移除"),
    "more": ("More settings", "更多参数"),
    "and": (" and ", "和"),
    "and_more": ("{} and {} more", "{} 及另外 {} 个"),
    # Controls
    "automatic": ("Automatic", "自动"),
    "frames": (" f", " 帧"),
    "pick": ("Use the selection", "使用当前选择"),
    "constant": ("One value", "单一数值"),
    "ramp": ("Ramp from root to tip", "从根到梢渐变"),
    "ramp.add": ("Add a point to the ramp", "为渐变添加一个点"),
    "ramp.unfold": ("Show each point of the ramp", "显示渐变的每个点"),
    "ramp.root": ("Root", "根"),
    "ramp.tip": ("Tip", "梢"),
    "make_keyable": ("Key in the curve editor", "在曲线编辑器中设置关键帧"),
    "keyed": ("Keyed in the setup", "已在设置中设关键帧"),
    "keyed.scene": ("Keyed on {}", "在 {} 上设关键帧"),
    "keyed.caption": ("{} (keyed)", "{}（关键帧）"),
    "stop_keying": ("Stop keying, and delete its keys", "停止并删除其关键帧"),
    "keyable.done": (
        "{setting} is an attribute of {node}. Key it there.",
        "“{setting}”已成为 {node} 的属性，请在该节点上设关键帧。",
    ),
    "keyable.ramp": (
        "{setting} is an attribute of {node}, with one value from root to tip. Its ramp comes "
        "back if you stop keying it.",
        "“{setting}”已成为 {node} 的属性，从根到梢使用同一数值。停止设关键帧后会恢复渐变。",
    ),
    "keyable.no_node": (
        "{setting} needs a value, and a node to hold its keys.",
        "“{setting}”需要一个数值，以及一个用来存放关键帧的节点。",
    ),
    "keyable.has_keys": (
        "{setting} has keys in the setup, which an attribute would hide. Give it one value first.",
        "“{setting}”在设置中已有关键帧，属性会将其覆盖。请先改为单一数值。",
    ),
    "keyable.shared": (
        "Keys of {setting} on {node} would change another entry too. Give this one its own node.",
        "在 {node} 上为“{setting}”设关键帧会同时改变另一项。请为此项使用单独的节点。",
    ),
    "tip.own": ("Its own bone", "自身骨骼"),
    "tip.multiple": ("Multiple of the bone before", "前一根骨骼的倍数"),
    "tip.offset": ("Offset", "偏移"),
    "scene_range": ("Scene", "场景"),
    "auto_loop": ("Auto", "自动"),
    "open_loop": ("Open", "开放"),
    "choice.": ("None", "无"),
    "choice.none": ("None", "无"),
    "choice.spring": ("Spring", "弹簧"),
    "choice.physics": ("Physics", "物理"),
    "choice.bone": ("Whole bone", "整根骨骼"),
    "choice.skin": ("Skin", "蒙皮"),
    "choice.tip": ("Tip only", "仅末端"),
    "choice.row": ("Row", "成排"),
    "choice.ring": ("Ring", "环形"),
    "choice.capsule": ("Capsule", "胶囊体"),
    "choice.sphere": ("Sphere", "球体"),
    "choice.box": ("Box", "长方体"),
    "choice.plane": ("Plane", "平面"),
    "choice.linear": ("Linear", "线性"),
    "choice.spline": ("Spline", "样条"),
    "choice.x": ("X", "X"),
    "choice.y": ("Y", "Y"),
    "choice.z": ("Z", "Z"),
    "choice.loop.off": ("Off", "关闭"),
    "choice.loop.on": ("Closed", "闭合"),
    "choice.loop.open": ("Open", "开放"),
    "choice.loop.auto": ("Automatic", "自动"),
    # Blender's sidebar, mostly by operator
    "blender.bake": (
        "Give the chains follow-through, as keys in the active action",
        "为骨骼链加上跟随动作，并在当前动作中写入关键帧",
    ),
    "bake_actions": ("Bake actions", "批量烘焙"),
    "unbake_actions": ("Unbake actions", "批量取消烘焙"),
    "blender.actions": ("Actions", "动作"),
    "blender.all_actions": ("All", "全部"),
    "blender.bake_actions": (
        "Bake each of these actions over its own frames",
        "按各自的帧范围烘焙这些动作",
    ),
    "blender.unbake_actions": ("Remove every bake from these actions", "移除这些动作中的所有烘焙"),
    "blender.baked_actions": ("Actions baked: {}.", "已烘焙 {} 个动作。"),
    "blender.unbaked_actions": ("Actions restored: {}.", "已恢复 {} 个动作。"),
    "blender.more_conflicts": ("These have conflicts too: {}.", "以下动作也有冲突：{}。"),
    "blender.edited": (
        "The baked keys of {} were edited after the bake. Unless you keep them, those edits go.",
        "{} 的烘焙关键帧在烘焙后被修改过。如不保留，这些修改将被放弃。",
    ),
    "blender.fit": (
        "Find the armature's chains, and fit colliders to its skin",
        "查找骨架的骨骼链，并按蒙皮适配碰撞体",
    ),
    "blender.unbake": ("Bring back the armature's own action", "恢复骨架的原始动作"),
    "blender.add_selected": ("Add the selected bones or objects", "添加所选的骨骼或物体"),
    "blender.add_object": (
        "Capsules, spheres and boxes go on the selected bone",
        "胶囊体、球体和长方体创建在所选骨骼上",
    ),
    "blender.go_to_conflict": ("Go to its frame and its bone", "跳转到该帧和该骨骼"),
    "blender.activate": ("Show its settings", "显示其参数"),
    "blender.remove": ("Take it out of the setup", "将其从设置中移除"),
    "blender.toggle_ramp": (
        "Give the root and the tip different values, or one again",
        "为根和梢设置不同的数值，或恢复为单一数值",
    ),
    "blender.make_keyable": (
        "Let it change over time: make it a custom property, to key like any other",
        "让它随时间变化：改为自定义属性，即可照常设关键帧",
    ),
    "blender.stop_keying": (
        "Go back to the setup's value, and delete this property and its keys",
        "恢复为设置中的数值，并删除此属性及其关键帧",
    ),
    "blender.open_setup": ("Switch to this setup", "切换到此设置"),
    "blender.new_setup": ("Start another setup", "新建一个设置"),
    "blender.delete_setup": ("Delete the setup. Its bake stays", "删除此设置，保留其烘焙"),
    "blender.load_setup": ("Add a setup from a JSON file", "从 JSON 文件添加设置"),
    "blender.save_setup": ("Write the setup to a JSON file", "将设置写入 JSON 文件"),
    "blender.own_frames": (
        "Bakes the clip's frames, {:g}–{:g}. Tick Range for others.",
        "将烘焙动画自身的第 {:g}–{:g} 帧。如需其他帧，请勾选“范围”。",
    ),
    "blender.use_range": (
        "Take the action's range for the setup's, in place of the scene's",
        "使用动作的范围代替场景的范围",
    ),
    "blender.pose": ("Hold the chain on a pose on this frame", "使骨骼链在当前帧处于某个姿势"),
    "blender.working": ("{}: {:.0%}. Esc cancels", "{}：{:.0%}，按 Esc 取消"),
    "blender.no_chains": ("Add a chain first.", "请先添加骨骼链。"),
    "blender.select_first": (
        "Select bones in Pose Mode, or objects in Object Mode.",
        "请在姿态模式下选择骨骼，或在物体模式下选择物体。",
    ),
    "blender.in_file": ("edit in a setup file", "请在设置文件中编辑"),
    # The preview
    "play": ("Play", "播放"),
    "pause": ("Pause", "暂停"),
    "preview": ("Preview", "预览"),
    "preview.help": ("Solve the preview as values change.", "参数改变时实时解算预览。"),
    "show.mesh": ("Mesh", "网格"),
    "show.bones": ("Bones", "骨骼"),
    "show.colliders": ("Colliders", "碰撞体"),
    "refresh": ("Refresh", "刷新"),
    "refresh.help": ("Read the scene's animation and meshes again.", "重新读取场景的动画和网格。"),
    "view.help": (
        "Drag to orbit, right-drag to pan, scroll to zoom, double-click to frame.",
        "拖动旋转，右键拖动平移，滚轮缩放，双击复位。",
    ),
    "view.empty": ("Add a chain to see it move.", "添加骨骼链即可预览。"),
    "view.off": ("The preview is off.", "预览已关闭。"),
    "view.stale": ("The scene has changed.", "场景已更改。"),
    "view.solving": ("Solving…", "解算中…"),
    "view.clearing": ("Clearing the skin…", "正在消除蒙皮穿插…"),
    "view.undrawn": ("The character is not drawn in full: {}", "无法完整显示角色：{}"),
    "conflicts": ("Conflicts: {}", "冲突：{}"),
    "conflicts.help": (
        "Click a conflict to go there, and see what to try.",
        "点击冲突可跳转到该处，并查看建议。",
    ),
    # What happened
    "select_first": ("Select something in the scene first.", "请先在场景中选择对象。"),
    "not_a_collider": (
        '"{}" is not a capsule, sphere, box or plane.',
        "“{}”不是胶囊体、球体、长方体或平面。",
    ),
    "no_chains": ("Add or tick a chain first.", "请先添加或勾选骨骼链。"),
    "cancelled": ("Cancelled. Nothing was changed.", "已取消，场景未作任何更改。"),
    "failure": (
        "springchain met an unexpected error, and undid the step that it was on.\n{}",
        "springchain 遇到意外错误，已撤销正在进行的操作。\n{}",
    ),
    "failure.saved": (
        "Please send us this file, which has the versions and the traceback:",
        "请把此文件发给我们，其中有版本信息和错误堆栈：",
    ),
    "failure.unsaved": ("Please send us these details:", "请把以下信息发给我们："),
    "edited": (
        "The baked keys of {} were edited after the bake. Let those edits go?",
        "{} 的烘焙关键帧在烘焙后被修改过。要放弃这些修改吗？",
    ),
    "keep_edits": ("Keep my edits", "保留我的修改"),
    "edited.choices": (
        "Yes: Let them go.\nNo: {}, and bake.\nCancel: Change nothing.",
        "是：放弃修改。\n否：{}并烘焙。\n取消：不做任何更改。",
    ),
    "fitted": ("Fitted chains: {}. Colliders: {}.", "已适配 {} 条骨骼链、{} 个碰撞体。"),
    "fit.no_skin": (
        "There is no skin on these joints, so no capsules or radii were fitted.",
        "这些关节上没有蒙皮，因此未适配胶囊体和半径。",
    ),
    "fit.no_chains": (
        "No chain was found. Add the first joint of each chain, and press Fit again.",
        "未找到骨骼链。请添加每条骨骼链的第一个关节，然后再次自动适配。",
    ),
    "hit_pose.done": ("Bake to hit the pose on frame {}.", "烘焙后将在第 {} 帧定姿。"),
    "clear_pose.done": ("Frame {} has no pose to hit.", "第 {} 帧没有定姿。"),
    "copy_pose.done": ("Copied the pose on frame {}.", "已复制第 {} 帧的姿势。"),
    "paste_pose.done": (
        "Bake to hit the copied pose on frame {}.",
        "烘焙后将在第 {} 帧处于所复制的姿势。",
    ),
    "straighten.done": ("Straightened on frame {}.", "已在第 {} 帧拉直。"),
    "bind_pose.done": ("In the bind pose on frame {}.", "已在第 {} 帧回到绑定姿势。"),
    "bind_pose.none": (
        "No bind pose is known for {}: no skin is bound to the chain, or to joints that it drives.",
        "{} 没有绑定姿势：该骨骼链及其驱动的关节都未绑定蒙皮。",
    ),
    "bind_pose.partly": (
        "No skin tells how these were bound, so they stay as they are: {}.",
        "没有蒙皮记录以下关节的绑定姿势，因此保持不变：{}。",
    ),
    "pose.short": (
        "Locks or constraints hold these back: {}.",
        "以下关节受锁定或约束限制，未能完全到位：{}。",
    ),
    "pose.baked": (
        "This frame is baked, so a key here edits the bake. To pose the source, Unbake first.",
        "此帧已烘焙，在此写入关键帧属于修改烘焙结果。如需修改原始动画，请先取消烘焙。",
    ),
    "unposable": ('"{}" cannot be posed: {}.', "无法调整“{}”的姿势：{}。"),
    "scaled_away": ('"{}" is scaled to nothing on this frame.', "“{}”在当前帧的缩放为零。"),
    "mirror.made": ('Added "{}", the mirror image of "{}".', "已添加“{}”，它是“{}”的镜像。"),
    "mirror.updated": ('Updated "{}" from "{}".', "已更新“{}”，使其与“{}”对称。"),
    "mirror.no_rest": (
        "The joints have no bind pose, so this frame's pose was used.",
        "这些关节没有绑定姿势，因此使用了当前帧的姿势。",
    ),
    "mirror.no_joint": (
        '"{}" is on no joint, so it has no other side.',
        "“{}”不在任何关节上，因此没有另一侧。",
    ),
    "mirror.no_side": (
        '"{}" has no other side: no joint is named or placed as its mirror image.',
        "“{}”没有另一侧：没有名称或位置与其对称的关节。",
    ),
    "mirror.middle": (
        '"{}" lies in the middle of the character, so it has no other side.',
        "“{}”位于角色正中，因此没有另一侧。",
    ),
    "mirror.no_node": ('"{}" does not name one node of the scene.', "“{}”未指向场景中唯一的节点。"),
    "mirror.no_size": ('Give "{}" a radius or a size first.', "请先为“{}”设置半径或尺寸。"),
    "mirror.held": (
        'The twin "{}" cannot be replaced: it is locked or keyed, or it carries something.',
        "无法替换镜像“{}”：它已被锁定、带有动画，或有其他对象依赖于它。",
    ),
    "highlighted.none": (
        "Mark two or more frames first. Maya: Shift-drag on the time slider. 3ds Max: select keys "
        "on the track bar. Blender: set a preview range.",
        "请先标记至少两帧。Maya：按住 Shift 在时间滑块上拖动；3ds Max：在轨迹栏上选择关键帧；"
        "Blender：设置预览范围。",
    ),
    "unbaked": ("Joints restored: {}.", "已恢复 {} 个关节。"),
    "unbaked.nothing": (
        "These chains have no bake in the range.",
        "这些骨骼链在此范围内没有烘焙。",
    ),
    "baked": (
        "Baked {bones} bones over {frames} frames.",
        "已烘焙 {bones} 根骨骼，共 {frames} 帧。",
    ),
    "baked.one": ("Baked 1 bone over {frames} frames.", "已烘焙 1 根骨骼，共 {frames} 帧。"),
    "unjoined": (
        "This clip is baked alone, and so is not joined to {}. To join two scenes, use Copy pose "
        "in one and Paste pose in the other.",
        "此片段是单独烘焙的，未与{}衔接。要衔接两个场景，请在一个场景中“复制姿势”，"
        "在另一个场景中“粘贴姿势”。",
    ),
    "loop.closes": ("The loop closes.", "循环首尾衔接。"),
    "loop.none": ("It is no cycle, and was not looped.", "该动画不是循环，未按循环处理。"),
    "loop.forced": (
        "The animation is no cycle: it ends far from its first pose, so the loop leaves the chains "
        "out of place. Turn Loop off, or make it automatic.",
        "该动画不是循环：末帧与首帧姿势相差很大，循环会使骨骼链错位。请关闭循环，或改为自动。",
    ),
    "loop.seam": (
        "{root}: the loop's ends are {share:.1%} of its length apart.",
        "{root}：循环首尾相差其长度的 {share:.1%}。",
    ),
    "loop.spread": (
        "{root} never repeats exactly, so {share:.1%} of its length was spread over the cycle.",
        "{root} 的动作不会完全重复，已将其长度 {share:.1%} 的误差分摊到整个循环中。",
    ),
    "loop.open": (
        "The animation stops a frame short of its first pose: try an open loop.",
        "动画在回到首帧姿势前一帧结束，建议使用开放循环。",
    ),
    "loop.gap": (
        "The animation itself does not end on its first pose, by {share:.0%} of a chain's length.",
        "原始动画的末帧与首帧姿势不同，相差骨骼链长度的 {share:.0%}。",
    ),
    "loop.range": (
        "The loop runs over the scene's frames {scene.first:g}–{scene.last:g}, but the animation "
        "has only frames {keys.first:g}–{keys.last:g}.",
        "循环使用场景的第 {scene.first:g}–{scene.last:g} 帧，"
        "但动画只有第 {keys.first:g}–{keys.last:g} 帧。",
    ),
    "loop.use_range": (
        "Loop frames {keys.first:g}–{keys.last:g}",
        "循环第 {keys.first:g}–{keys.last:g} 帧",
    ),
    "keys.share": ("Keys are on {share:.0%} of the frames.", "{share:.0%} 的帧上有关键帧。"),
    "keys.linear": (
        "{root} cannot take splines, so its keys are linear.",
        "{root} 不支持样条，已改用线性关键帧。",
    ),
    "keys.every_frame": (
        "{root} cannot take other keys, so it has a linear one on every frame.",
        "{root} 不支持其他形式的关键帧，已逐帧写入线性关键帧。",
    ),
    "no_bones": ("{root} has no bone to swing.", "{root} 没有可摆动的骨骼。"),
    "other_chains": ("Other chains like it: {count}.", "另有 {count} 条骨骼链情况类似。"),
    "deep": (
        "{root} sinks into a collider by {share:.0%} of its radius.",
        "{root} 穿入碰撞体，深度为其半径的 {share:.0%}。",
    ),
    "conflict.penetration": (
        "{bone} is inside {collider} by {amount:.0%} of its radius, on frames {frames}.",
        "{bone} 在第 {frames} 帧穿入 {collider}，深度为其半径的 {amount:.0%}。",
    ),
    "conflict.root_inside": (
        "{bone} starts inside {collider} on frames {frames}.",
        "{bone} 的根部在第 {frames} 帧位于 {collider} 内。",
    ),
    "conflict.pop": (
        "{bone} jolts or shakes by {amount:.0%} of its chain's length, on frames {frames}.",
        "{bone} 在第 {frames} 帧跳动或抖动，幅度为骨骼链长度的 {amount:.0%}。",
    ),
    "conflict.link": (
        "The link at {bone} is inside {collider} on frames {frames}.",
        "{bone} 处的连接在第 {frames} 帧穿入 {collider}。",
    ),
    "conflict.limit": (
        "A collider turns {bone} {amount:.0f}° past its limit on frames {frames}.",
        "碰撞体在第 {frames} 帧使 {bone} 超出角度限制 {amount:.0f}°。",
    ),
    "conflict.hinge": (
        "{bone} is {amount:.1f}° off its hinge or its locks on frames {frames}.",
        "{bone} 在第 {frames} 帧偏离铰链或锁定 {amount:.1f}°。",
    ),
    "conflict.through": (
        "{collider} is through the cloth at {bone} on frames {frames}.",
        "{collider} 在第 {frames} 帧从 {bone} 处穿出布料。",
    ),
    "conflict.skin": (
        "{collider} shows through the mesh at {bone} by {amount:.3g} units, on frames {frames}.",
        "{collider} 在第 {frames} 帧从 {bone} 处穿出网格，深度为 {amount:.3g} 个单位。",
    ),
    "conflict.skin.fixed": (
        "{collider} shows near {bone} by {amount:.3g} units, on frames {frames}.",
        "{collider} 在第 {frames} 帧从 {bone} 附近穿出，深度为 {amount:.3g} 个单位。",
    ),
    "skin.fixed": (
        "Note: on frames {frames} the body overlaps the mesh where no bone can help, as at a "
        "waistband; most at {collider}, by {amount:.3g} units. If that shows, change the skin "
        "weights there, or hide the skin under the mesh.",
        "提示：第 {frames} 帧身体与网格在骨骼无法调整的部位（如腰带处）重叠，"
        "最深处在 {collider}，为 {amount:.3g} 个单位。"
        "若看得出来，请调整该处权重，或隐藏网格下的皮肤。",
    ),
    "skin.clear": ("No skin shows.", "蒙皮无穿插。"),
    "conflict.pin": (
        "{bone} cannot reach its pin on frames {frames}.",
        "{bone} 在第 {frames} 帧够不到固定点。",
    ),
}
