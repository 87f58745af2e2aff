"""Importing this registers each world with Gymnasium, as `sandlot/Keepaway-v1` and so on."""

import gymnasium

from sandlot.worlds import VERSIONS

for _world, _version in VERSIONS.items():
    gymnasium.register(
        f"sandlot/{_world.title()}-v{_version}",
        "sandlot.adapters.gymnasium:SandlotEnv",
        kwargs={"world": _world},
    )
