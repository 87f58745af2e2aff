"""A worker process. It holds environments, and answers requests on its standard streams."""

import importlib
import io
import math
import sys
import traceback
from typing import Any

import numpy as np

from sandlot.errors import SandlotError
from sandlot.files.pipes import serve
from sandlot.jit.records import Floats
from sandlot.worlds.foreign.messages import Failure, Maker, Outcome
from sandlot.worlds.foreign.spaces import AgentSpaces

_PICTURE_SIDE = 480


class HostedGame:
    """Its public methods are the requests."""

    def __init__(self, maker: Maker, **more: object) -> None:
        self._maker, self._seed, self._is_filmed = maker, 0, bool(more)
        self._env = importlib.import_module(maker.module).parallel_env(**maker.keywords | more)
        self._live: set[Any] = set()
        self._gone: set[Any] = set()
        self._agents = list(self._env.possible_agents)
        self._spaces = [
            AgentSpaces(self._env.observation_space(it), self._env.action_space(it))
            for it in self._agents
        ]

    def describe(self) -> dict[str, AgentSpaces]:
        return dict(zip(map(str, self._agents), self._spaces))

    def reset(self, seed: int) -> list[Outcome | None]:
        self._seed, self._live, self._gone = seed, set(), set()
        observations, infos = self._env.reset(seed=seed)
        return self._outcomes(observations, {}, {}, {}, infos)

    def step(self, actions: Floats) -> list[Outcome | None]:
        seats = zip(self._agents, self._spaces, actions)
        chosen = {
            agent: own.action_of(numbers) for agent, own, numbers in seats if agent in self._live
        }
        return self._outcomes(*self._env.step(chosen))

    def picture(self) -> bytes:
        """A JPEG, or nothing. The first request comes before any step, and makes the game anew."""
        from PIL import Image, ImageOps

        if "rgb_array" not in getattr(self._env, "metadata", {}).get("render_modes", ()):
            return b""
        if not self._is_filmed:
            filmed = HostedGame(self._maker, render_mode="rgb_array")
            filmed.reset(self._seed)
            self._env, self._is_filmed = filmed._env, True
        frame, file = Image.fromarray(np.asarray(self._env.render(), np.uint8)), io.BytesIO()
        ImageOps.pad(frame.convert("RGB"), (_PICTURE_SIDE,) * 2, color="white").save(file, "JPEG")
        return file.getvalue()

    def _outcomes(self, observations: Any, *others: Any) -> list[Outcome | None]:
        rewards, terminations, truncations, infos = others
        live, outcomes = set(self._env.agents), list[Outcome | None]()
        for agent, own in zip(self._agents, self._spaces):
            if agent in live and agent in self._gone:
                raise SandlotError(f"{agent} is among its agents after it has ended.")
            if live and agent not in live and agent not in self._live:  # gone, or yet to come
                outcomes.append(None)
                continue
            features, mask, reward = None, None, float(rewards.get(agent, 0.0))
            if (seen := observations.get(agent)) is not None:
                features, mask = own.features(seen), own.mask(seen, infos.get(agent) or {})
            if not (math.isfinite(reward) and (features is None or np.isfinite(features).all())):
                raise SandlotError(f"{agent} got an observation or a reward that is not finite.")
            truncated = bool(truncations.get(agent)) and not terminations.get(agent)
            terminated = bool(terminations.get(agent)) or not (agent in live or truncated)
            outcomes.append(Outcome(features, mask, reward, terminated, truncated))
            if terminated or truncated:
                self._gone.add(agent)
        self._live = live
        return outcomes


def _answer(
    games: dict[int, HostedGame], game: int, maker: Maker, name: str, *arguments: Any
) -> Any:
    try:
        if name == "close":
            return games.pop(game)._env.close() if game in games else None
        if game not in games:
            sys.path += [maker.folder] * (maker.folder not in sys.path)
            games[game] = HostedGame(maker)
        return getattr(games[game], name)(*arguments)
    except SandlotError as error:
        return Failure(str(error))
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{place.filename}, line {place.lineno}: " * (place.filename != __file__)
        return Failure(f"{where}{type(error).__name__}: {error}")


if __name__ == "__main__":
    _games: dict[int, HostedGame] = {}
    serve(lambda requests: [_answer(_games, *request) for request in requests])
