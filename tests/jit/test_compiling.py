"""The cache is never stale, and the Numba glue does what it claims."""

import logging
import os
import subprocess
import sys
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import numba
import numpy as np
import pytest

from helpers import COMMAND, command
from sandlot.errors import SandlotError
from sandlot.jit import cache, decorators
from sandlot.jit.decorators import compiled, kernel
from sandlot.jit.fingerprint import fingerprint
from sandlot.jit.program import Program
from sandlot.jit.records import Record
from sandlot.maths.streams import Stream, below, direction, subkey, uniform

MAIN = """
import logging
from typing import NamedTuple
import parts
from numbers_file import BONUS
from sandlot.jit.decorators import compiled, kernel
from sandlot.jit.program import Program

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
PARTS = "from sandlot.jit.decorators import kernel\n@kernel\ndef part():\n    return {}\n"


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
    Path("parts.py").write_text("# A comment\n" + PARTS.format(10))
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


@pytest.fixture
def shelf(monkeypatch):
    """The folder of an empty cache."""
    monkeypatch.setenv("SANDLOT_CACHE", "cache")
    return Path("cache", "compiled")


def test_old_entries_are_pruned(shelf, monkeypatch):
    monkeypatch.setattr(cache, "KEPT", 2)
    for age, key in enumerate("ab"):
        cache.store(key, b"code")
        os.utime(shelf / key, (age, age))
    assert cache.load("a") == b"code"
    cache.store("c", b"code")
    assert sorted(it.name for it in shelf.iterdir()) == ["a", "c"]


def test_a_full_disk_leaves_no_part_of_an_entry(shelf):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        cache.store("a", bytes(1000))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(shelf.iterdir()) == []


SOURCE = """
from typing import NamedTuple
import numba
import numpy as np
from numba.extending import overload, register_jitable
from sandlot.jit.decorators import compiled, kernel

NUMBER, PAIR, TABLE = 1, (1, 23), np.array([20])

@kernel
def own():
    return NUMBER

@numba.njit
def foreign():
    return NUMBER

@register_jitable
def registered():
    return NUMBER

def stand_in():
    pass

overload(stand_in)(lambda: lambda: NUMBER + 0)

@kernel
def less(left, right):
    return left - right

@compiled
class Fieldless(NamedTuple):
    def number(self):
        return NUMBER

@kernel
def run(first, second, it):
    ones = own() + foreign() + registered() + stand_in() + it.number()
    return ones + TABLE[0] + less(left=PAIR[0], right=1)
"""


def loaded(source=SOURCE):
    module = sys.modules["edited"] = ModuleType("edited")
    exec(source, vars(module))
    return module


def result_of(module):
    return Program("the sum", module.run, module.Fieldless())()


@pytest.fixture
def compilations(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("sandlot"), "propagate", True)
    caplog.set_level(logging.INFO, "sandlot.compile")
    return lambda: caplog.text.count("Compiling")


@pytest.mark.usefixtures("shelf")
def test_a_change_within_a_process_reaches_its_next_program_and_misleads_no_other(compilations):
    module = loaded()
    earlier = Program("the sum", module.run, module.Fieldless())
    module.NUMBER = 2
    assert result_of(module) == 30
    module.TABLE[0] = 40
    assert result_of(module) == 50
    module.Fieldless.number = lambda self: 102
    assert result_of(module) == 150
    assert (earlier(), compilations()) == (25, 4)
    assert result_of(loaded(SOURCE.replace("= 1,", "= 2,"))) == 30
    assert compilations() == 4


@pytest.mark.usefixtures("shelf")
def test_a_kernel_that_failed_compiles_once_its_constant_is_mended():
    module = loaded()
    module.NUMBER = {}
    with pytest.raises(SandlotError, match="cannot be compiled"):
        result_of(module)
    module.NUMBER = 1
    assert result_of(module) == 25


def test_a_damaged_entry_is_made_again(shelf, compilations):
    source = SOURCE.partition("    ones =")[0] + "    return 7"
    result_of(loaded(source))
    (entry,) = shelf.iterdir()
    whole = entry.read_bytes()
    cache.store("other", cache.load(entry.name))
    flipped = whole[:999] + bytes([whole[999] ^ 1]) + whole[1000:]
    for damaged in (b"", whole[:-1], flipped, (shelf / "other").read_bytes()):
        entry.write_bytes(damaged)
        assert result_of(loaded(source)) == 7
    assert (result_of(loaded(source)), compilations()) == (7, 5)


@pytest.mark.parametrize(
    ("old", "new", "matters"),
    [
        ("def own():", 'def own():  # why\n    """What."""\n', False),
        ("(NamedTuple):", '(NamedTuple):\n    """What."""', False),
        ("\nNUMBER,", "\n\n\nnumber = 'named like a method'\nNUMBER,", False),
        ("(1, 23)", "(12, 3)", True),
        ("= 1,", "= 1.0,", True),
        ("[20]", "[21]", True),
        ("NUMBER + 0", "NUMBER + 1", True),
        ("left - right", "left + right", True),
        ("right):\n    return left - right", "rite):\n    return left - rite", True),
        ("@numba.njit", "@numba.njit(fastmath=True)", True),
        ("(self):\n        return NUMBER", "(self):\n        return -NUMBER", True),
    ],
)
def test_only_an_edit_that_matters_changes_the_fingerprint(old, new, matters):
    before, after = loaded(), loaded(SOURCE.replace(old, new))
    keys = {fingerprint(it.run, it.Fieldless).key for it in (before, after)}
    assert old in SOURCE
    assert len(keys) == 1 + matters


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
        numba.njit(**decorators.OPTIONS)(lambda: np.zeros(3).sum())()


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
    arguments = ("eval", "keepaway", "random", "--episodes", "2")
    plain = subprocess.run(
        [*COMMAND, *arguments],
        env={**os.environ, "NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
    )
    assert plain.returncode == 0, plain.stderr
    assert plain.stdout == command(*arguments).stdout
