"""PPO's update."""

import numpy as np
import torch
from torch import Tensor

from sandlot.core.player import Team, Tensors
from sandlot.core.tensors import checked
from sandlot.jit.records import Doubles, Floats
from sandlot.learners.deep.experience import Experience, lambda_returns
from sandlot.learners.deep.models import Pass, mean_of
from sandlot.learners.deep.ppo.critic import CriticProcess, Design, Job, fit_values
from sandlot.learners.deep.ppo.settings import PPO
from sandlot.learners.deep.settings import Answer
from sandlot.learners.deep.team_steps import TeamSteps, noting_earnings
from sandlot.learners.deep.trainer import DeepTrainer
from sandlot.nn.architectures import output_count, value_graph
from sandlot.nn.distributions import Heads
from sandlot.nn.graph import Graph
from sandlot.runtime.batch import Batch

_UPDATES_FOR_A_PROCESS = 50
_SCALE_MEMORY = 0.9
"""How much of the returns' running mean and standard deviation outlasts an update."""


def clipped_surrogate(ratios: Tensor, advantages: Tensor, clip: float) -> Tensor:
    clipped = ratios.clamp(1.0 - clip, 1.0 + clip)
    return -torch.min(ratios * advantages, clipped * advantages).mean()


class PPOTrainer(DeepTrainer[PPO]):
    diagnostics = (
        "entropy",
        "approx_kl",
        "clip_fraction",
        "policy_loss",
        "value_loss",
        "explained_variance",
    )
    is_on_policy = True

    def __init__(self, settings: PPO, team: Team, seed: int, tensors: Tensors | None) -> None:
        self.needs_state = settings.central_critic
        self._returns: Doubles = np.array([0.0, 1.0])
        """Their running mean and standard deviation, which are the units of the critic's output."""
        super().__init__(settings, team, seed, tensors)

    def other_graphs(self) -> list[Graph]:
        return [self._critic_graph(self.settings.network)]

    def build(self) -> None:
        network = "gru" if self.playing.module.memory_size else self.settings.network
        graph, own = self._critic_graph(network), self.settings.graph(self.team)
        self._design = Design(graph, self.settings.prefixes(self.team), self.tuning)
        self.critic = self.models["critic"] = self._design.model(self.device)
        self._heads, self._last_share = Heads(self.team.role, self.device), 1.0
        self._process: CriticProcess | None = None
        is_even = own is not None and own.weight_count <= 2 * graph.weight_count
        self._splits = (
            is_even and self.threads > 1 and self.device.type == "cpu" and network != "gru"
        )
        self.threads //= 1 + self._splits

    def actor(self, batch: Batch | None, seats: list[int], key: int, share_done: float) -> Answer:
        actor = super().actor(batch, seats, key, share_done)
        if self.settings.team_reward:
            return noting_earnings(actor, batch, seats, "With learner.team_reward, ppo")
        return actor

    def fit(self, experience: Experience, share_done: float) -> list[float]:
        inputs, played = self.inputs(experience), np.flatnonzero(experience.deciding)
        own_inputs = inputs[:, : len(self.team.role.features)]
        actor = self.pass_of(self.playing, own_inputs, experience)
        critic = self.pass_of(self.critic, inputs, experience)

        values = critic.every_row()[:, 0].cpu().numpy() * self._returns[1] + self._returns[0]
        values = values.astype(np.float32)
        returns = self._returns_of(experience, values)
        advantages = returns - values
        mean, std = advantages[played].mean(), advantages[played].std()
        explained = 1.0 - std**2 / max(returns[played].var(), 1e-12)
        self._rescale_critic(returns[played])
        targets = ((returns - self._returns[0]) / self._returns[1]).astype(np.float32)

        minibatches = list(self.minibatches(played, actor.groups, self.settings.epochs))
        left, advantages = self.share_left(share_done), (advantages - mean) / (std + 1e-8)
        rate = self.settings.learning_rate * left
        if process := self._elsewhere(share_done):
            rows = [it.numpy() for it in minibatches]
            process.begin(Job(inputs.numpy(), experience.members, targets, rows, rate))
        of_actor = self._fit_actor(actor, experience, self.tensor(advantages), minibatches, left)
        if process:
            value_loss = process.finish()
        else:
            value_loss = fit_values(self.critic, critic, self.tensor(targets), minibatches, rate)
        return [*of_actor, value_loss, max(float(explained), -1.0)]

    def _returns_of(self, experience: Experience, values: Floats) -> Floats:
        settings = self.settings
        if not settings.team_reward:
            trace = experience.rewards, experience.discounts, experience.deciding
            return lambda_returns(values, *trace, settings.trace_decay)
        steps = TeamSteps.of(experience, experience.members.max() + 1, settings.gamma)
        return steps.returns(values, settings.trace_decay)

    def _fit_actor(
        self,
        actor: Pass,
        experience: Experience,
        advantages: Tensor,
        minibatches: list[Tensor],
        left: float,
    ) -> list[float]:
        settings, legal, actions = (
            self.settings,
            *map(self.tensor, (experience.legal, experience.actions)),
        )
        outputs = experience.notes[:, : output_count(self.team.role)]
        old_log_probs, _ = self._heads.judge(self.tensor(outputs), legal, actions)
        losses, entropies, all_log_ratios = [], [], []
        for rows in minibatches:
            chosen = legal.index_select(0, rows), actions.index_select(0, rows)
            log_probs, entropy = self._heads.judge(actor(rows), *chosen)
            log_ratios, entropy = log_probs - old_log_probs.index_select(0, rows), entropy.mean()
            loss = clipped_surrogate(
                log_ratios.exp(), advantages.index_select(0, rows), settings.clip
            )
            (loss - settings.entropy * left * entropy).backward()
            self.playing.step(settings.learning_rate * left)
            losses.append(loss.detach())
            entropies.append(entropy.detach())
            all_log_ratios.append(log_ratios.detach())
        log_ratios = torch.cat(all_log_ratios)
        changes = log_ratios.expm1()
        clipped = float((changes.abs() > settings.clip).float().mean())
        return [mean_of(entropies), float((changes - log_ratios).mean()), clipped, mean_of(losses)]

    def _elsewhere(self, share_done: float) -> CriticProcess | None:
        """The second process, once it is ready. It is started only for a long run."""
        is_long = 0.0 < share_done - self._last_share < 1.0 / _UPDATES_FOR_A_PROCESS
        if self._process is None and self._splits and is_long:
            self._process = CriticProcess(self.critic, self._design, self.threads)
        self._last_share = share_done
        return self._process if self._process and self._process.is_ready() else None

    @torch.no_grad()
    def _rescale_critic(self, returns: Floats) -> None:
        """Follow the returns' scale, and keep the critic's values as they are (PopArt)."""
        old, memory = self._returns, _SCALE_MEMORY if self.critic.steps else 0.0
        seen = np.array([returns.mean(), max(returns.std(), 1e-3)])
        self._returns = new = memory * old + (1.0 - memory) * seen
        for network in self.critic.module.networks if self.critic.steps else ():
            *_, weight, bias = network.parameters()
            weight.mul_(old[1] / new[1])
            bias.mul_(old[1] / new[1]).add_((old[0] - new[0]) / new[1])

    def _critic_graph(self, network: str) -> Graph:
        settings = self.settings
        hidden = settings.hidden if settings.critic_hidden is None else settings.critic_hidden
        network = network if network in ("gru", "attention") else "mlp"
        return value_graph(self.team.role, network, hidden, len(self.state_features()))

    def checkpoint(self) -> Tensors:
        return super().checkpoint() | {"returns": self._returns}

    def restore(self, tensors: Tensors) -> None:
        super().restore(tensors)
        if self.is_checkpoint(tensors):
            self._returns = checked(tensors, "returns", np.float64, 2)
