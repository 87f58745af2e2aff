"""What a replay makes of each of the server's parameters: it follows, needs or can ignore it."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import get_type_hints

from pydantic import TypeAdapter, ValidationError

from sandlot.engines.rcss.parameters import Parameters

_FOLLOWED: dict[str, type] = {
    name: kind
    for name, kind in get_type_hints(Parameters).items()
    if name not in ("dtype", "likelier_outcome")
}
_BUILT_IN = {
    "ball_weight": 0.2,
    "catch_probability": 1,
    "ckick_margin": 1,
    "control_radius": 2,
    "effort_init": 1,
    "forbid_kick_off_offside": True,
    "golden_goal": False,
    "illegal_defense_number": 0,
    "max_back_tackle_power": 0,
    "max_catch_angle": 90,
    "max_dash_angle": 180,
    "max_goal_kicks": 3,
    "maxmoment": 180,
    "min_catch_angle": -90,
    "min_dash_angle": -180,
    "minmoment": -180,
    "offside_active_area_size": 2.5,
    "offside_kick_margin": 9.15,
    "player_weight": 60,
    "proper_goal_kicks": False,
    "recover_init": 1,
    "red_card_probability": 0,
    "simulator_step": 100,
    "slowness_on_top_for_left_team": 1,
    "slowness_on_top_for_right_team": 1,
    "start_goal_l": 0,
    "start_goal_r": 0,
    "stopped_ball_vel": 0.01,
    "tackle_back_dist": 0,
    "wind_force": 0,
    "wind_rand": 0,
    "wind_random": False,
}
"""The server's defaults, which are the only values that the simulator has."""
_WITHOUT_EFFECT = """
    auto_mode clang_advice_win clang_define_win clang_del_win clang_info_win
    clang_mess_delay clang_mess_per_cycle clang_meta_win clang_rule_win clang_win_size coach
    coach_port coach_w_referee connect_wait dist_noise_rate extra_half_time fixed_teamname_l
    fixed_teamname_r focus_dist_noise_rate freeform_send_period freeform_wait_period fullstate_l
    fullstate_r game_log_compression game_log_dated game_log_dir game_log_fixed
    game_log_fixed_name game_log_version game_logging game_over_wait hear_decay hear_inc
    hear_max illegal_defense_dist_x illegal_defense_duration illegal_defense_width
    keepaway_log_dated keepaway_log_dir keepaway_log_fixed keepaway_log_fixed_name
    keepaway_logging keepaway_start kick_off_wait kick_rand_factor_l kick_rand_factor_r
    land_dist_noise_rate land_focus_dist_noise_rate landmark_file log_date_format log_times
    maxneckang maxneckmoment minneckang minneckmoment nr_extra_halfs olcoach_port old_coach_hear
    pen_allow_mult_kicks pen_before_setup_wait pen_coach_moves_players pen_dist_x
    pen_max_extra_kicks pen_max_goalie_dist_x pen_nr_kicks pen_random_winner pen_ready_wait
    pen_setup_wait pen_taken_wait penalty_shoot_outs player_speed_max_min point_to_ban
    point_to_duration port prand_factor_l prand_factor_r profile record_messages
    recv_step say_coach_cnt_max say_coach_msg_size say_msg_size send_comms send_step
    send_vi_step sense_body_step slow_down_factor synch_micro_sleep synch_mode synch_offset
    synch_see_offset team_actuator_noise team_l_start team_r_start text_log_compression
    text_log_dated text_log_dir text_log_fixed text_log_fixed_name text_logging verbose
    visible_distance wind_ang wind_dir wind_none
"""
"""Logs, the network, senses, coaches, factors of noise, and what comes after normal time."""
_OF_PLAYER_TYPES = """
    allow_mult_default_type catchable_area_l_stretch_max catchable_area_l_stretch_min
    dash_power_rate_delta_max dash_power_rate_delta_min effort_max_delta_factor
    effort_min_delta_factor extra_stamina_delta_max extra_stamina_delta_min
    foul_detect_probability_delta_factor inertia_moment_delta_factor kick_power_rate_delta_max
    kick_power_rate_delta_min kick_rand_delta_factor kickable_margin_delta_max
    kickable_margin_delta_min new_dash_power_rate_delta_max new_dash_power_rate_delta_min
    new_stamina_inc_max_delta_factor player_decay_delta_max player_decay_delta_min
    player_size_delta_factor player_speed_max_delta_max player_speed_max_delta_min player_types
    pt_max random_seed stamina_inc_max_delta_factor subs_max
"""
"""A recording lists the types that it uses."""

_KINDS: dict[str, type] = {
    **_FOLLOWED,
    **{name: bool if isinstance(it, bool) else float for name, it in _BUILT_IN.items()},
    "keepaway": bool,
}
_KNOWN = [
    *(f"server::{name}" for name in (*_KINDS, *_WITHOUT_EFFECT.split())),
    *(f"player::{name}" for name in _OF_PLAYER_TYPES.split()),
]


def read_parameters(given: Mapping[str, object], has_referee: bool) -> tuple[Parameters, bool]:
    """And whether the game is keepaway. A ValueError names one that cannot be honoured."""
    values = {}
    for key, value in given.items():
        if (whole := key if "::" in key else f"server::{key}") not in _KNOWN:
            nearest = get_close_matches(whole.lower(), _KNOWN, n=1)
            hint = f" (did you mean {nearest[0]!r}?)" if nearest else ""
            raise ValueError(f"rcssserver 19 has no parameter {key!r}{hint}")
        if (name := whole.removeprefix("server::")) in _KINDS:
            values[name] = _checked(name, value)
    is_keepaway = bool(values.get("keepaway"))
    if is_keepaway or not has_referee:
        values.pop("forbid_kick_off_offside", None)  # there is no kick-off
    for name, only in _BUILT_IN.items():
        if values.get(name, only) != only:
            raise ValueError(f"{name} is {values[name]}, and Sandlot simulates only {only}")
    followed = {name: value for name, value in values.items() if name in _FOLLOWED}
    return Parameters.one(**followed, likelier_outcome=True), is_keepaway


def _checked(name: str, given: object) -> float:
    kind = _KINDS[name]
    try:
        value: float = TypeAdapter(kind).validate_python(given)
    except ValidationError:
        value = float("nan")
    if not abs(value) < 2**63:
        needed = {bool: "true or false", int: "a whole number", float: "a number"}[kind]
        raise ValueError(f"{name} is {given!r}, and must be {needed}")
    return value
