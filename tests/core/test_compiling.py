"""The cache is never stale, and the Numba glue does what it claims."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
import pytest

from helpers import command
from sandlot.core import cache, jit
from sandlot.core.jit import compiled, kernel
from sandlot.core.program import Program
from sandlot.core.records import Record
from sandlot.core.streams import Stream, below, direction, subkey, uniform

MAIN = """
import logging
from typing import NamedTuple
import parts
from numbers_file import BONUS
from sandlot.core.jit import compiled, kernel
from sandlot.core.program import Program

@compiled
class Sum(NamedTuple):
    start: int
    def total(self):
        return self.start + parts.part() + BONUS

@kernel
def run(first, second, it):
    return it.total()

logging.basicConfig(level=logging.INFO)
print(Program("the sum", run, Sum(100))())
"""
PARTS = "from sandlot.core.jit import kernel\n@kernel\ndef part():\n    return {}\n"


def run_program(cache_folder="cache", **environment):
    environment = {**os.environ, "SANDLOT_CACHE": cache_folder, **environment}
    done = subprocess.run(
        [sys.executable, "-B", "main.py"], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return int(done.stdout), "Compiling" in done.stderr


@pytest.fixture
def _sources():
    Path("main.py").write_text(MAIN)
    Path("parts.py").write_text(PARTS.format(10))
    Path("numbers_file.py").write_text("BONUS = 1")


@pytest.mark.usefixtures("_sources")
def test_any_edit_compiles_again_and_nothing_else_does():
    assert run_program() == (111, True)
    assert run_program() == (111, False)
    Path("parts.py").write_text(PARTS.format(20))
    assert run_program() == (121, True)
    Path("numbers_file.py").write_text("BONUS = 2")
    assert run_program() == (122, True)
    assert run_program(NUMBA_BOUNDSCHECK="0") == (122, True)


@pytest.mark.usefixtures("_sources")
def test_a_cache_that_cannot_be_written_is_done_without():
    Path("taken").write_text("")
    assert run_program("taken") == (111, True)


def test_old_entries_are_pruned(monkeypatch):
    monkeypatch.setenv("SANDLOT_CACHE", "cache")
    monkeypatch.setattr(cache, "KEPT", 2)
    for age, key in enumerate("ab"):
        os.utime(cache.cache_folder(key), (age, age))
    cache.cache_folder("a")
    assert sorted(it.name for it in cache.cache_folder("c").parent.iterdir()) == ["a", "c"]


@kernel
def answer(first, second, it):
    return it.answer()


def test_classes_with_one_name_keep_their_own_code():
    def twin(number):
        @compiled
        class Twin(NamedTuple):
            field: int

            def answer(self):
                return number

        return Twin(0)

    assert [Program("twin", answer, twin(number))() for number in (1, 2)] == [1, 2]


def test_a_method_hides_no_field_of_another_class():
    @compiled
    class Speaker(NamedTuple):
        field: int

        def shout(self):
            return 1

    class Holder(NamedTuple):
        shout: int

    @kernel
    def both(first, second, speaker, holder):
        return speaker.shout() + holder.shout

    assert Program("both", both, Speaker(0), Holder(2))() == 3


def test_reference_counting_is_really_off():
    with pytest.raises(numba.NumbaError, match="NRT"):
        numba.njit(**jit.OPTIONS)(lambda: np.zeros(3).sum())()


class Point(Record):
    x: float


@kernel
def mix(first, second, flag, number, point, cube):
    point.x = number if flag else -number
    return cube[1, 2, 3] + first - second


def test_values_of_every_kind_reach_compiled_code_uncopied():
    point, cube = Point.one(), np.arange(24).reshape(2, 3, 4)
    program = Program("mix", mix, False, 0.25, point, cube)
    cube[1, 2, 3] = 100
    assert (program(7, 2), point.x) == (105, -0.25)


def test_a_record_field_may_not_hide_behind_numpy():
    with pytest.raises(TypeError, match="size"):
        type("Bad", (Record,), {"__annotations__": {"size": int}})


@kernel
def draw(key, number, stream, out):
    stream.position = subkey(key, number)
    for row in out:
        row[0], row[1], row[2] = uniform(stream), below(stream, 3), direction(stream).real
    return 0


def test_streams_are_uniform_and_the_same_compiled_or_not():
    compiled_draws, plain_draws = np.zeros((30_000, 3)), np.zeros((50, 3))
    Program("draws", draw, Stream.one(), compiled_draws)(5, 6)
    draw(5, 6, Stream.one(), plain_draws)
    assert plain_draws.tolist() == compiled_draws[:50].tolist()
    assert compiled_draws.mean(axis=0) == pytest.approx([0.5, 1, 0], abs=0.015)
    assert compiled_draws.var(axis=0) == pytest.approx([1 / 12, 2 / 3, 1 / 2], rel=0.02)


def test_splitmix_matches_its_published_first_output():
    assert uniform(Stream.one()) == (0xE220A8397B1DCDAF % 2**53) / 2**53


def test_the_compiler_can_be_switched_off():
    arguments = ("eval", "keepaway", "random", "--episodes", 2, "--json")
    plain = command(*arguments, env={**os.environ, "NUMBA_DISABLE_JIT": "1"})
    assert plain.returncode == 0, plain.stderr
    assert plain.stdout == command(*arguments).stdout
