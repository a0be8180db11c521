"""`pymxs.runtime`: the MAXScript globals that springchain may use, and no others."""

import fnmatch
import math
import operator
import re

from . import skins
from . import values as v
from .characters import Biped, BodyTrack, CatParent
from .controllers import Axes, BipedLink, Euler, Key, List, Prs, QuaternionTrack, Track
from .nodes import BaseObject, Node
from .values import Interval, Matrix3, Name, Point3, Quat, Time, Value, struct

SUPERCLASSES = {"Freecamera": "camera", "Omnilight": "light", "Dummy": "helper", "Circle": "shape"}


class Array(list):
    pass


class ObjectSet(tuple):
    pass


class PathName(Value):
    """Such as `$Tail*`."""

    def __init__(self, scene, pattern):
        self._scene, self._class = scene, "PathName"
        self._nodes = [node for node in scene.nodes if fnmatch.fnmatchcase(node.name, pattern)]

    def __iter__(self):
        if not self._scene.doubts.path_names_can_be_iterated:
            raise TypeError("a path name is not iterable")
        return iter(self._nodes)


def plain_track(controller):
    """Biped has key functions of its own, and compound controllers have no keys."""
    assert isinstance(controller, Track), f"{controller._class} does not take this function"
    return controller


def any_track(controller):
    return controller._track if isinstance(controller, BipedLink) else plain_track(controller)


class Runtime(Value):
    def __init__(self, scene):
        self._scene = scene
        self._declare(name=Name, point3=Point3, quat=Quat, matrix3=Matrix3, biped=Biped(scene))
        self._declare(
            maxops=scene.max_ops, units=struct(systemtype=Name("inches"), systemscale=1.0)
        )
        self._declare(animbuttonstate=False, **skins.functions())
        hold = struct(begin=scene.begin, accept=scene.accept, cancel=scene.cancel)
        hold._declare(holding=lambda: bool(scene.holds))
        self._declare(
            thehold=hold,
            isanimplaying=lambda: scene.is_playing,
            mouse=struct(buttonstates=scene.mouse_buttons),
            sysinfo=struct(getmaxlanguage=lambda: Array([9, 1, scene.language, "", ""])),
            custattributes=struct(
                add=lambda node, name: node.baseobject._add(name, 1.0),
                delete=lambda node, name: node.baseobject._tracks.pop(name),
            ),
            bonesys=struct(createbone=self._create_bone),
            refs=struct(dependents=self._dependents, dependentnodes=self._dependent_nodes),
            skinutils=struct(
                getbonebindtm=self._bone_bind_matrix, getmeshbindtm=skins.mesh_bind_matrix
            ),
            callbacks=scene.menus.callbacks(),
            nodeeventcallback=scene.events.listen,
            lockedtracksman=struct(setlocks=self._set_locks),
            animlayermanager=struct(
                filteractiveonly=False, enablelayers=self._enable_layers, addlayer=self._add_layer
            ),
        )

    # The scene

    framerate = property(lambda self: self._scene.frame_rate)
    maxfilename = property(lambda self: self._scene.file_name)
    ticksperframe = property(lambda self: 4800 // self._scene.frame_rate)
    currenttime = property(lambda self: self._scene.time(self._scene.now))
    animationrange = property(lambda self: self.interval(*self._scene.range))
    objects = property(lambda self: ObjectSet(self._scene.nodes))
    selection = property(lambda self: ObjectSet(self._scene.selection))
    rootnode = property(lambda self: self._scene.root)
    menuman = property(lambda self: self._scene.menus.old_manager())

    def _slide(self, time):
        self._scene.now = self._scene.ticks(time)

    slidertime = property(currenttime.fget, _slide)

    def maxversion(self):
        release = self._scene.release
        return Array([(release - 1998) * 1000, 66, 0, release - 1998, 0, 0, 0, release, ""])

    def delete(self, node):
        is_mesh = isinstance(node, skins.TriMesh)
        (self._scene.mesh_copies if is_mesh else self._scene.nodes).remove(node)

    def select(self, nodes):
        self._scene.selection = list(nodes)
        self._scene.events.post("selectionChanged")

    def copy(self, node):
        if isinstance(node, skins.TriMesh):
            self._scene.mesh_copies.append(skins.TriMesh(node._points, node._triangles))
            return self._scene.mesh_copies[-1]
        scene, base = self._scene, node.baseobject
        parameters = {name: x for name, x in vars(base).items() if not name.startswith("_")}
        parameters.update({name: track.value for name, track in base._tracks.items()})
        base = BaseObject(scene, base._class, **parameters)
        clone = Node(scene, node.name + "001", base, node.controller._get(0), node._parent)
        if scene.doubts.clones_keep_app_data:
            clone._app_data = dict(node._app_data)
        if scene.doubts.clones_keep_user_properties:
            clone._user_properties = dict(node._user_properties)
        return clone

    def getuserprop(self, node, name):
        return node._user_properties.get(name)

    def setuserprop(self, node, name, value):
        node._user_properties[name] = value
        self._scene.events.post("userPropertiesChanged")

    def resetmaxfile(self, how):
        assert how == Name("noPrompt")
        self._scene.nodes, self._scene.tracks, self._scene.undo_steps = [], [], []

    def setsaverequired(self, required):
        assert required is True

    def getappdata(self, node, slot):
        return node._app_data.get(slot)

    def setappdata(self, node, slot, text):
        assert 0 <= slot < 2**31 and isinstance(text, str)
        node._app_data[slot] = text

    def deleteappdata(self, node, slot):
        node._app_data.pop(slot, None)

    def _dependents(self, node, *, immediateOnly):
        assert immediateOnly is True
        return Array([self._scene.layer, *(s for s in self._scene.skins if node in s._binds)])

    def _dependent_nodes(self, skin, *, firstOnly):
        assert firstOnly is True
        return skin._mesh if skin._mesh in self._scene.nodes else None

    def _bone_bind_matrix(self, mesh, bone):
        (skin,) = [skin for skin in self._scene.skins if skin._mesh is mesh]
        return Matrix3._of(skin._binds[bone])

    # Values

    def array(self, *items):
        return Array(items)

    def interval(self, start, end):
        return Interval(*(self._scene.time(self._scene.ticks(time)) for time in (start, end)))

    def classof(self, value):
        plain = (Array, ObjectSet, Name, Time, Interval, Point3, str, int, float, type(None))
        return Name(type(value).__name__ if isinstance(value, plain) else value._class)

    def superclassof(self, value):
        return Name(SUPERCLASSES.get(value._class, "GeometryClass"))

    def join(self, array, collection):
        array += collection._nodes if isinstance(collection, PathName) else collection
        return array

    def formattedprint(self, value, *, format):
        assert isinstance(value, float)
        return f"{value:{format}}" if math.isfinite(value) else "-1.#IND"

    def nodegetboundingbox(self, node, space):
        assert space._rows == Matrix3._of(node._world(self._scene.now))._rows
        return Array(Point3(*corner) for corner in node._box)

    def gettransformlockflags(self, node):
        return tuple(node._locks)

    def isvalidnode(self, value):
        return value in self._scene.nodes

    def isproperty(self, node, name):
        return node.baseobject._has(name)

    def inverse(self, matrix):
        return Matrix3._of(v.inverse(matrix._rows))

    def matrixfromnormal(self, normal):
        z = normal._numbers
        x = v.unit(v.cross((0, 1, 0) if abs(z[2]) > 0.9 else (0, 0, 1), z))
        return Matrix3._of((x, v.cross(z, x), z, (0, 0, 0)))

    def execute(self, text):
        """Takes a path name, a function, or a definition of one attribute."""
        if text.startswith("fn ") and "\n" in text:
            from maxscript_checker import player  # It imports this package.

            return player.define(self, text)
        if text.startswith("fn "):
            return self._define_printer(text)
        if text.startswith("$"):
            return PathName(self._scene, text[1:])
        self._scene.executed.append(text)
        return re.fullmatch(
            r"\s*attributes .*?(\w+) type:#(?:float|worldUnits).*", text, re.DOTALL
        ).group(1)

    def _define_printer(self, text):
        name, body = re.fullmatch(r"fn \w+ (\w+) = \((.*)\)", text).groups()
        term = rf'\(formattedPrint {name}\.([\w.]+) format:"([.\w]+)"\)'
        terms = [re.fullmatch(term, each).groups() for each in body.split(' + " " + ')]
        terms = [(operator.attrgetter(field), format) for field, format in terms]
        return lambda value: " ".join(self.formattedprint(get(value), format=f) for get, f in terms)

    # Controllers and keys

    def getpropertycontroller(self, controller, name):
        is_prs = isinstance(controller, Prs)
        names = ["position", "rotation", "scale"] if is_prs else []
        names = ["layertrans"] if controller._class.startswith("CAT") else names
        return controller._children[names.index(name.lower())] if name.lower() in names else None

    def setpropertycontroller(self, owner, name, controller):
        if name == "Available":
            owner._children.append(controller)
            owner.count += 1
            return
        assert name == "Rotation"
        old, owner._children[1] = owner._children[1], controller
        if isinstance(controller, List):
            controller._children, controller.count, controller.active = [old], 1, 1
            return
        controller._set(0, old._get(0))
        was_animating, self._scene.animate = self._scene.animate, True
        tracks = old._children or [old]
        for ticks in sorted({time for track in tracks for time in track._keys}):
            for track in controller._children or [controller]:
                track._add_key(ticks)
            controller._set(ticks, old._get(ticks))
        self._scene.animate = was_animating

    def _enable_layers(self, nodes):
        for node in nodes:
            parts = node.controller._children
            parts[1] = List(self._scene, "Rotation_Layer", [parts[1]])

    def _add_layer(self, name, nodes, use_active_controller_type):
        for layers in (node.controller._children[1] for node in nodes):
            layers._children.append(self.euler_xyz())
            layers.active = layers.count = len(layers._children)

    def _set_locks(self, lock, tracks, owners, indices, with_children):
        for track in tracks:
            track._is_locked = lock

    def getsubanim(self, controller, index):
        assert index >= 1
        if controller._class == "Vertical_Horizontal_Turn":
            return struct(controller=BodyTrack(controller, index))
        children = controller._children
        is_filtered = self.animlayermanager.filteractiveonly and "Layer" in controller._class
        if is_filtered and self._scene.doubts.filter_active_only_hides_layers:
            children = [children[controller.active - 1], None]  # The second is its weight.
        return struct(controller=children[index - 1])

    def numkeys(self, controller):
        if isinstance(controller, BodyTrack):
            counts = self._scene.doubts.biped_body_tracks_count_their_keys
            return len(controller._track._keys) if counts else -1
        is_later_link = isinstance(controller, BipedLink) and controller._span.start > 0
        if is_later_link and not self._scene.doubts.every_biped_link_shows_the_keys:
            return -1
        return len(any_track(controller)._keys)

    def getkey(self, controller, index):
        assert index >= 1
        return Key(plain_track(controller), index - 1)

    def addnewkey(self, controller, time):
        return plain_track(controller)._add_key(self._scene.ticks(time))

    def deselectkeys(self, controller, time=None):
        track = any_track(controller)
        track._selected = set() if time is None else track._selected - {self._scene.ticks(time)}

    def selectkeys(self, controller, interval=None):
        track = any_track(controller)
        first, last = (int(interval.start), int(interval.end)) if interval else (-(2**31), 2**31)
        track._selected |= {time for time in track._keys if first <= time <= last}

    def iskeyselected(self, controller, index):
        assert index >= 1
        track = controller._track if isinstance(controller, BodyTrack) else any_track(controller)
        return sorted(track._keys)[index - 1] in track._selected

    def deletekeys(self, controller, which=None):
        plain_track(controller)._delete_keys(which)

    def tcb_rotation(self):
        return QuaternionTrack(self._scene, "TCB_Rotation", v.IDENTITY)

    def euler_xyz(self):
        return Euler(self._scene, v.IDENTITY)

    def position_xyz(self):
        return Axes(self._scene, "Position_XYZ", (0, 0, 0))

    def bezier_position(self):
        return Track(self._scene, "Bezier_Position", (0, 0, 0))

    def rotation_list(self):
        return List(self._scene, "Rotation_List", [])

    # Objects

    def _create(self, kind, given, **defaults):
        assert given.keys() <= defaults.keys(), f"unknown parameter of {kind}"
        parameters = {key: type(value)(given.get(key, value)) for key, value in defaults.items()}
        name = f"{kind}{len(self._scene.nodes):03}"
        return Node(self._scene, name, BaseObject(self._scene, kind, **parameters))

    def _create_bone(self, start, end, up):
        along = [b - a for a, b in zip(start._numbers, end._numbers)]
        x, z = v.unit(along), up._numbers
        bone = self._create("BoneGeometry", {}, length=v.dot(along, x))
        bone.controller._set(0, (x, v.cross(z, x), z, start._numbers))
        bone.boneenable = True
        return bone

    def dummy(self):
        return self._create("Dummy", {})

    def capsule(self, **given):
        return self._create("Capsule", given, radius=0.0, height=0.0, heighttype=0)

    def sphere(self, **given):
        return self._create("Sphere", given, radius=25.0)

    def box(self, **given):
        return self._create("Box", given, length=25.0, width=25.0, height=25.0)

    def plane(self, **given):
        return self._create("Plane", given, length=25.0, width=25.0)

    def wind(self, **given):
        numbers = {"strength": 1.0, "decay": 0.0, "turbulence": 0.0, "iconsize": 10.0}
        return self._create("Wind", given, windtype=0, **numbers)

    def catparent(self):
        return CatParent(self._scene)

    # The user

    def progressstart(self, caption):
        assert self._scene.progress is None and isinstance(caption, str)
        self._scene.progress = 0

    def progressupdate(self, percent):
        assert self._scene.progress <= percent <= 100
        self._scene.progress = percent
        return percent < self._scene.cancel_at

    def progressend(self):
        self._scene.progress = None

    def redrawviews(self):
        self._scene.repaints += self._scene.redraws

    def getquietmode(self):
        return self._scene.is_quiet

    def querybox(self, message, *, title):
        self.messagebox(message, title=title)
        return self._scene.answer

    def yesnocancelbox(self, message, *, title):
        self.messagebox(message, title=title)
        answer = self._scene.answer
        return Name({True: "yes", False: "cancel"}.get(answer, answer))

    def messagebox(self, message, *, title):
        self._scene.dialogs.append(message)

    def getdir(self, name):
        folders = {"userscripts": "scripts", "userstartupscripts": "scripts/startup"}
        return str(self._scene.home / {**folders, "usermacros": "usermacros"}[str(name).lower()])
