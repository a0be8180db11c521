"""Lists a module's public names with their signatures, and holds it to a release's list."""

import dis
import importlib
import inspect
import json
from pathlib import Path

RELEASES = sorted(filter(Path.is_dir, (Path(__file__).parents[1] / "frozen").glob("[0-9]*")))
#: The special methods that give a class some syntax, such as `with`.
SYNTAX = {"__call__", "__enter__", "__exit__", "__getitem__", "__iter__", "__len__"}
#: The library only returns these, so their constructors are not promised.
RETURNED = {
    *["BakeResult", "BakedEnds", "ChainReport", "ClipStep", "Conflict", "Fitted", "FittedCapsule"],
    *["KeyCurve", "Keys", "Outline", "Part", "PoseNode", "Preset", "Report", "Setting", "Shot"],
    *["Snapshot", "Solution", "Timeline", "Track"],
}


def parameters(function):
    """Such as "world, frame=0, *, loop=None, **settings"."""
    words = []
    for each in inspect.signature(function).parameters.values():
        if each.kind is each.KEYWORD_ONLY and not any(word[0] == "*" for word in words):
            words.append("*")
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        is_plain = isinstance(each.default, (type(None), int, float, str))
        default = "" if each.default is each.empty else f"={each.default!r}" if is_plain else "=..."
        words.append(stars + each.name + default)
    return ", ".join(words)


def is_ours(kind):
    return kind.__module__.startswith("springchain")


def assigned(kind):
    """The attributes that a class's own constructor sets."""
    code = getattr(vars(kind).get("__init__"), "__code__", None)
    steps = dis.get_instructions(code) if code else ()
    return [step.argval for step in steps if step.opname == "STORE_ATTR"]


def members(kind):
    bases = [base for base in kind.__mro__ if is_ours(base) or issubclass(base, BaseException)]
    yield "", "class " + " ".join(base.__name__ for base in bases[1:] if base.__name__[0] != "_")
    for base in reversed([base for base in bases if is_ours(base)]):
        for name in [*vars(base).get("__annotations__", ()), *vars(base), *assigned(base)]:
            value = inspect.getattr_static(kind, name, None)
            value = getattr(value, "__func__", value)
            is_constructor = name == "__init__" and kind.__name__ not in RETURNED
            if name[0] != "_" or name in SYNTAX or is_constructor:
                yield f".{name}", describe(value)


def describe(value):
    if not inspect.isfunction(inspect.unwrap(value)):
        return "value"
    word = "abstract" if getattr(value, "__isabstractmethod__", False) else "def"
    return f"{word} {parameters(value)}"


def listed(module_name):
    """Each name as "value", or as "class" and its bases, or "def" or "abstract" and parameters."""
    module, names = importlib.import_module(module_name), {}
    for name in module.__all__:
        value = getattr(module, name)
        found = members(value) if inspect.isclass(value) else [("", describe(value))]
        names.update((name + member, text.strip()) for member, text in found)
    return names


def takes_the_calls_of(new, old):
    """Parameters keep their names and places, optional ones stay so, and so is an added one.

    A default keeps its value, or becomes None, which stands for one that is worked out.
    """

    def split(text):
        words = text.split(", ") if text else []
        count = next((place for place, word in enumerate(words) if word[0] == "*"), len(words))
        return words[:count], [word for word in words if word != "*"]

    def matches(word, earlier):
        name = earlier.partition("=")[0]
        return word in (earlier, f"{name}=None") or word.partition("=")[0] == earlier

    (new_ordered, new_all), (old_ordered, old_all) = split(new), split(old)
    return (
        len(new_ordered) >= len(old_ordered)
        and all(map(matches, new_ordered, old_ordered))
        and all(any(matches(word, earlier) for word in new_all) for earlier in old_all)
        and all("=" in word or word[0] == "*" or word in old_all for word in new_all)
    )


def keeps(new, old):
    (new_kind, _, new_rest), (old_kind, _, old_rest) = new.partition(" "), old.partition(" ")
    if new_kind != old_kind and (old_kind, new_kind) != ("abstract", "def"):
        return False
    if old_kind == "class":
        return set(old_rest.split()) <= set(new_rest.split())
    return takes_the_calls_of(new_rest, old_rest)


def broken(new, old):
    """What a program of the `old` list would trip over. A subclass lacks a new abstract method."""
    lost = [name for name in old if not keeps(new.get(name, "gone"), old[name])]
    owed = [name for name in new if name not in old and name.partition(".")[0] in old]
    owed = [name for name in owed if new[name].startswith("abstract")]
    return [f"{name}: was {old.get(name)}, is {new.get(name)}" for name in lost + owed]


def assert_kept(module_name):
    assert len(RELEASES) >= 2
    for release in RELEASES:
        frozen = json.loads((release / "python_names.json").read_text(encoding="ascii"))
        assert not broken(listed(module_name), frozen.get(module_name, {})), release.name
    assert frozen[module_name]
