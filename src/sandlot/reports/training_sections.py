"""A report's sections on how training went: a network's diagnostics, and a league's table."""

from collections.abc import Mapping

from sandlot.reports import plots
from sandlot.reports.pages import Block, Gallery, Heading, Paragraph, Picture, Table
from sandlot.runs.run import SPEED, Checkpoint
from sandlot.runs.standings import Standing

_ABOUT = {
    "entropy": "The policy's entropy, in nats",
    "approx_kl": "How far an update moved the policy: an estimate of the KL divergence",
    "clip_fraction": "The share of decisions whose probability moved by more than learner.clip",
    "policy_loss": "The clipped surrogate loss",
    "value_loss": "The mean squared error of the values, after scaling",
    "explained_variance": "The share of the returns' variance that the critic explained",
    "imitation_loss": "The negative log-probability of the action to imitate",
    "agreement": "The share of fresh decisions in which it chose as the teacher did",
    "mean_value": "The team's mean value",
    "epsilon": "The share of random choices",
    SPEED: "Decisions played and learned from, in a second of wall time",
}


def diagnostics(checkpoints: Mapping[str, Checkpoint]) -> list[Block]:
    charts: dict[str, dict[str, plots.Band]] = {}
    for label, checkpoint in checkpoints.items():
        for updates in (checkpoint.diagnostics, checkpoint.speed):
            table = updates.table() if updates and updates.episodes else {}
            for name, values in list(table.items())[2:]:
                charts.setdefault(name, {})[label] = plots.Band(table["ticks"], *[values] * 3)
    pictures = [
        Picture(plots.curves(bands, "ticks of training", name), _ABOUT.get(name, name))
        for name, bands in charts.items()
    ]
    return [Heading("Diagnostics"), Gallery(pictures)] if pictures else []


def leagues(checkpoints: Mapping[str, Checkpoint], metric: str) -> list[Block]:
    blocks: list[Block] = []
    for label, checkpoint in checkpoints.items():
        if any(it.episodes for it in checkpoint.league):
            members = [it for it in checkpoint.league if it.odds]
            members.sort(key=lambda it: -1 if it.born is None else it.born)
            total = sum(it.odds for it in members)
            headings = ["Member", "Episodes", f"Mean {metric}", "Lately", "Drawn now"]
            blocks += [
                Heading(f"The league of {label}"),
                Paragraph("The learner's results against each member, while it was learning."),
                Table(headings, [(*_results(it), f"{it.odds / total:.1%}") for it in members]),
            ]
    return blocks


def _results(member: Standing) -> tuple[str, ...]:
    name = member.name if member.born is None else f"Itself after {member.born:,} episodes"
    if not member.episodes:
        return name, "0", "", ""
    means = member.total / member.episodes, member.recent_mean
    return name, f"{member.episodes:,}", *(f"{it:.3g}" for it in means)
