"""The server's parameters, under its own names, with the defaults of version 19."""

from sandlot.jit.decorators import kernel
from sandlot.jit.records import Record

CYCLES_A_SECOND = 10


class Parameters(Record):
    goal_width: float = 14.02

    ball_size: float = 0.085
    ball_decay: float = 0.94
    ball_speed_max: float = 3.0
    ball_accel_max: float = 2.7
    ball_rand: float = 0.05

    player_size: float = 0.3
    player_decay: float = 0.4
    player_speed_max: float = 1.05
    player_accel_max: float = 1.0
    player_rand: float = 0.1
    inertia_moment: float = 5.0

    dash_power_rate: float = 0.006
    min_dash_power: float = 0.0
    max_dash_power: float = 100.0
    side_dash_rate: float = 0.4
    back_dash_rate: float = 0.7
    dash_angle_step: float = 1.0

    kick_power_rate: float = 0.027
    kickable_margin: float = 0.7
    kick_rand: float = 0.1
    minpower: float = -100.0
    maxpower: float = 100.0

    stamina_max: float = 8000.0
    stamina_inc_max: float = 45.0
    stamina_capacity: float = 130600.0
    """Negative for no limit."""
    extra_stamina: float = 50.0
    recover_dec_thr: float = 0.3
    recover_dec: float = 0.002
    recover_min: float = 0.5
    effort_dec_thr: float = 0.3
    effort_dec: float = 0.005
    effort_min: float = 0.6
    effort_inc_thr: float = 0.6
    effort_inc: float = 0.01

    tackle_dist: float = 2.0
    tackle_width: float = 1.25
    tackle_exponent: float = 6.0
    tackle_cycles: int = 10
    tackle_power_rate: float = 0.027
    max_tackle_power: float = 100.0
    tackle_rand_factor: float = 2.0
    foul_exponent: float = 10.0
    foul_cycles: int = 5
    foul_detect_probability: float = 0.5

    catchable_area_l: float = 1.2
    catchable_area_w: float = 1.0
    catch_ban_cycle: int = 5
    goalie_max_moves: int = 2

    half_time: int = 300
    """Seconds. Negative for no end."""
    nr_normal_halfs: int = 2
    use_offside: bool = True
    back_passes: bool = True
    free_kick_faults: bool = True
    drop_ball_time: int = 100
    ball_stuck_area: float = 3.0
    keepaway_length: float = 20.0
    keepaway_width: float = 20.0

    visible_angle: float = 90.0
    quantize_step: float = 0.1
    quantize_step_l: float = 0.01
    audio_cut_dist: float = 50.0

    likelier_outcome: bool = False
    """Not the server's: tackles, fouls and catches have their likelier outcome, as replays need."""


@kernel
def contact(parameters: Parameters) -> float:
    """The distance between centres at which a player touches the ball."""
    return parameters.player_size + parameters.ball_size
