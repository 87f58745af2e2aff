"""What a run went through, and what that means for anyone who would trust it."""

from typing import NamedTuple

from sandlot.runs.plan import Plan


class History(NamedTuple):
    episodes: int = 0
    ticks: int = 0
    cut_short: int = 0
    """Episodes that the time limit stopped."""
    has_learned: bool = False
    depends_on: list[str] | None = None
    """Checksums of the runs and tables that it played with. Format 1 did not keep them."""

    def share_done(self, plan: Plan) -> float:
        setup = plan.setup
        return min(
            1.0,
            self.episodes / setup.episodes if setup.episodes else self.ticks / (setup.ticks or 1),
        )

    def shortfall(self, plan: Plan) -> str | None:
        """Why the policy is not the one that its settings lead one to expect."""
        if not self.has_learned:
            waits = " A network waits for a full learner.batch." * hasattr(plan.learner, "batch")
            return f"Nothing was learned.{waits}"
        if self.episodes < sum(episodes for _, episodes in plan.learner.curriculum(plan.world)):
            return "Training ended within the learner's pre-training."
        return None
