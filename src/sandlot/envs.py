"""Importing this registers each world with Gymnasium, as `sandlot/Keepaway-v0` and so on."""

import gymnasium

VERSIONS = {"keepaway": 0, "corridor": 0, "intersection": 0, "tanks": 0, "soccer": 0}
"""A world's goes up when a change to it would alter results."""

for _world, _version in VERSIONS.items():
    gymnasium.register(
        f"sandlot/{_world.title()}-v{_version}",
        "sandlot.bridges.gymnasium:gym_env",
        kwargs={"world": _world},
    )
