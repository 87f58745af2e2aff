"""Player types. Each match has 18, and both teams choose from them."""

from sandlot.engines.rcss.parameters import Parameters
from sandlot.jit.decorators import kernel, routine
from sandlot.jit.records import Record, Records
from sandlot.maths.streams import Stream, between

TYPES, SUBSTITUTIONS = 18, 3
_SLOWEST = 0.75


class PlayerType(Record):
    """Under the server's own names."""

    id: int
    player_decay: float
    inertia_moment: float
    dash_power_rate: float
    stamina_inc_max: float
    kickable_margin: float
    kick_rand: float
    extra_stamina: float
    effort_max: float
    effort_min: float
    catchable_area_l_stretch: float


@kernel
def make_default(it: PlayerType, parameters: Parameters) -> None:
    it.id, it.effort_max, it.catchable_area_l_stretch = 0, 1.0, 1.0
    it.player_decay, it.inertia_moment = parameters.player_decay, parameters.inertia_moment
    it.dash_power_rate, it.stamina_inc_max = parameters.dash_power_rate, parameters.stamina_inc_max
    it.kickable_margin, it.kick_rand = parameters.kickable_margin, parameters.kick_rand
    it.extra_stamina, it.effort_min = parameters.extra_stamina, parameters.effort_min


@kernel
def top_speed(it: PlayerType) -> float:
    return 100.0 * it.dash_power_rate * it.effort_max / (1.0 - it.player_decay)


@routine
def draw_types(types: Records[PlayerType], parameters: Parameters, stream: Stream) -> None:
    """The first is the default."""
    make_default(types[0], parameters)
    for number in range(1, len(types)):
        it = types[number]
        _draw(it, parameters, stream)
        while not _SLOWEST < top_speed(it) < parameters.player_speed_max:
            _draw(it, parameters, stream)
        it.id = number


@kernel
def _draw(it: PlayerType, parameters: Parameters, stream: Stream) -> None:
    """Each gain has its price."""
    make_default(it, parameters)
    glide, power = between(stream, -0.1, 0.1), between(stream, -0.0012, 0.0008)
    reach, reserve = between(stream, -0.1, 0.1), between(stream, 0.0, 50.0)
    it.player_decay += glide
    it.inertia_moment += 25.0 * glide
    it.dash_power_rate += power
    it.stamina_inc_max -= 6000.0 * power
    it.kickable_margin += reach
    it.kick_rand += reach
    it.extra_stamina += reserve
    it.effort_max -= 0.004 * reserve
    it.effort_min -= 0.004 * reserve
    it.catchable_area_l_stretch = between(stream, 1.0, 1.3)
