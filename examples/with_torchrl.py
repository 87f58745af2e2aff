"""TorchRL's PPO in the world of own_world.py, through PettingZoo.

The critic is central: it reads `state()`.

python examples/with_torchrl.py [BATCHES]
"""

import sys

import torch
from own_world import Hunt
from tensordict.nn import InteractionType, TensorDictModule
from torch import nn
from torchrl.envs.libs.pettingzoo import PettingZooWrapper
from torchrl.modules import MLP, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss

import sandlot

batches = int(sys.argv[1]) if len(sys.argv) > 1 else 40
torch.manual_seed(0)

world = sandlot.parallel_env(Hunt)
agents, first = world.possible_agents, world.possible_agents[0]
# With a mask, an episode goes on until every agent has ended, and not just the first.
whole_episodes = {"use_mask": True, "done_on_any": False}
env = PettingZooWrapper(
    world,
    return_state=True,
    group_map={"agents": agents},
    categorical_actions=True,
    seed=0,
    **whole_episodes,
)

network = MLP(
    world.observation_space(first).shape[0], int(world.action_space(first).n), num_cells=[64, 64]
)
actor = ProbabilisticActor(
    TensorDictModule(network, [("agents", "observation")], [("agents", "logits")]),
    in_keys=[("agents", "logits")],
    out_keys=[env.action_key],
    distribution_class=torch.distributions.Categorical,
    default_interaction_type=InteractionType.RANDOM,  # or it never explores
    return_log_prob=True,
)
values = nn.Sequential(
    MLP(world.state_space.shape[0], len(agents), num_cells=[64]), nn.Unflatten(-1, (len(agents), 1))
)
critic = TensorDictModule(values, ["state"], [("agents", "state_value")])

loss = ClipPPOLoss(actor, critic)
ends = {name: ("agents", name) for name in ("done", "terminated")}
loss.set_keys(reward=env.reward_key, action=env.action_key, value=("agents", "state_value"), **ends)
loss.make_value_estimator(gamma=0.8, lmbda=0.8)
optimiser = torch.optim.Adam(loss.parameters(), 3e-3)

for _ in range(batches):
    with torch.no_grad():
        batch = loss.value_estimator(env.rollout(200, actor, break_when_any_done=False))
    for _ in range(8):
        terms = loss(batch)
        optimiser.zero_grad()
        (terms["loss_objective"] + terms["loss_critic"] + terms["loss_entropy"]).backward()
        optimiser.step()


@torch.no_grad()
def hunter(features):
    return network(torch.from_numpy(features)).argmax()


for name, player in (("ppo", hunter), ("random", "random")):
    print(name, sandlot.evaluate(Hunt, player, episodes=500).metrics["catch_rate"])
sandlot.watch(Hunt, hunter, out="torchrl.html")
