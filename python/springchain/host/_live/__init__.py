"""Live bake: baking again whenever a value rests. The panel, the rollout and the sidebar share it.

| File | Decides |
|---|---|
| `timing.py` | when to sample, to solve and to write |
| `witness.py` | whether the scene, or a value that it holds, has changed |
| `rewriting.py` | which chains get new keys |
"""

from .timing import POLL, LiveBake, Samples, Wanted, why_stopped

__all__ = ["POLL", "LiveBake", "Samples", "Wanted", "why_stopped"]
