"""Follow-through for bone chains (tails, hair, ribbons, skirts), baked to keys.

This level solves matrices. `springchain.maya`, `springchain.max` and `springchain.blender` bake a
scene, and `springchain.host` holds what they share.
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from .clips import BakedEnds, ClipStep, order_clips
from .errors import (
    ArgumentError,
    Cancelled,
    EditedKeysError,
    Error,
    FitWarning,
    HostError,
    InternalError,
    LibraryError,
    LimitError,
    LoopRangeWarning,
    OutOfMemoryError,
    PlainerKeysWarning,
    PoseError,
    SetupError,
    StaleShotError,
    StateError,
    UnjoinedClipWarning,
    UnkeyableError,
    VerificationError,
)
from .fitting import Fitted, FittedCapsule, Fitter
from .outline import Outline, Part
from .report import ChainReport, Conflict, Report
from .scene import Scene
from .setup import Setup
from .skeleton import Skeleton
from .skin import Skin
from .table import Preset, Setting, presets, setting, settings
from .world import BakeResult, PoseNode, Snapshot, Timeline, World

__version__ = "1.1.0"

__all__ = [
    "ArgumentError",
    "BakeResult",
    "BakedEnds",
    "Cancelled",
    "ChainReport",
    "ClipStep",
    "Conflict",
    "EditedKeysError",
    "Error",
    "FitWarning",
    "Fitted",
    "FittedCapsule",
    "Fitter",
    "HostError",
    "InternalError",
    "LibraryError",
    "LimitError",
    "LoopRangeWarning",
    "OutOfMemoryError",
    "Outline",
    "Part",
    "PlainerKeysWarning",
    "PoseError",
    "PoseNode",
    "Preset",
    "Report",
    "Scene",
    "Setting",
    "Setup",
    "SetupError",
    "Skeleton",
    "Skin",
    "Snapshot",
    "StaleShotError",
    "StateError",
    "Timeline",
    "UnjoinedClipWarning",
    "UnkeyableError",
    "VerificationError",
    "World",
    "order_clips",
    "presets",
    "setting",
    "settings",
]


def _submodule(name: str) -> ModuleType:
    """Imports an adapter at its first use, because each needs its own application."""
    if name in ("blender", "host", "max", "maya"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


# A type checker that saw this would take any misspelt name for a module.
if not TYPE_CHECKING:
    __getattr__ = _submodule
