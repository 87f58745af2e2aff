import re
from pathlib import Path

import sandlot


def test_absent_players_are_listed_as_disabled_since_the_leagues_parser_wants_all_22():
    sandlot.watch("keepaway", "hand-coded", ticks=5, out="game.rcg")
    shows = [it for it in Path("game.rcg").read_text().splitlines() if it.startswith("(show")]
    expected = [
        (side, str(number), "0x" if number <= playing else "0")
        for side, playing in (("l", 3), ("r", 2))
        for number in range(1, 12)
    ]
    assert [re.findall(r"\(\(([lr]) (\d+)\) 0 (0x|0)", it) for it in shows] == [expected] * 6
