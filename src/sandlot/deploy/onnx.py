"""A run's network as an ONNX model."""

import io
import logging
import warnings
from contextlib import redirect_stdout

import torch
from torch import Tensor, nn

from sandlot.core.player import Team, Tensors
from sandlot.errors import SandlotError
from sandlot.learners.deep.own_networks import TorchForward
from sandlot.learners.deep.settings import DeepLearner
from sandlot.nn.distributions import ILLEGAL, Heads

_EXAMPLE_ROWS = 7


class _Policy(nn.Module):
    """From raw observations to probabilities. It has only the inputs and outputs that it needs."""

    def __init__(self, learner: DeepLearner, team: Team, policy: Tensors) -> None:
        super().__init__()
        self.members, role = TorchForward.saved(learner, team, policy).networks, team.role
        self._centre, self._scale = (torch.tensor(policy[it]) for it in ("centre", "scale"))
        self._heads, self._is_greedy = Heads(role, torch.device("cpu")), learner.chooser().greedy
        self._choices, memory = role.choices(), self.members.memory_size
        self._has_numbers = len(role.controls()) > len(self._choices)
        examples = {
            "observations": torch.zeros(_EXAMPLE_ROWS, len(role.features)),
            "mask": torch.ones(_EXAMPLE_ROWS, len(role.actions), dtype=torch.bool),
            "member": torch.zeros(
                _EXAMPLE_ROWS * (len(self.members.networks) > 1), dtype=torch.int64
            ),
            "memory": torch.zeros(_EXAMPLE_ROWS, memory),
        }
        self.examples = {name: it for name, it in examples.items() if it.numel()}

    def forward(self, given: dict[str, Tensor]) -> dict[str, Tensor]:
        inputs = (given["observations"] - self._centre) * self._scale
        memory = given.get("memory", inputs)
        each = [self.members.step(inputs, inputs, memory, it) for it in self.members.networks]
        outputs, memory = each[0]
        for number, (own, own_memory) in enumerate(each[1:], 1):
            is_own = given["member"][:, None] == number
            outputs, memory = own.where(is_own, outputs), own_memory.where(is_own, memory)
        results = {}
        if self._choices:
            logits = outputs[:, : given["mask"].shape[1]].masked_fill(~given["mask"], ILLEGAL)
            parts = [self._probabilities(logits[:, own]) for own in self._choices.values()]
            results["probabilities"] = torch.cat(parts, 1)
        if self._has_numbers:
            results["action_mean"], std = self._heads.normal(outputs)
            results["action_std"] = std * (not self._is_greedy)
        return results | ({"next_memory": memory} if "memory" in given else {})

    def _probabilities(self, logits: Tensor) -> Tensor:
        if not self._is_greedy:
            return logits.softmax(1)
        best = (logits == logits.amax(1, keepdim=True)).float()
        return best / best.sum(1, keepdim=True)


def model_file(learner: DeepLearner, team: Team, policy: Tensors) -> bytes:
    module, rows = _Policy(learner, team, policy).eval(), {0: torch.export.Dim.DYNAMIC}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it lists what is not installed
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
            program = torch.onnx.export(
                module,
                (module.examples, {}),
                input_names=list(module.examples),
                output_names=list(module(module.examples)),
                dynamic_shapes=(dict.fromkeys(module.examples, rows),),
                dynamo=True,
            )
    except torch.onnx.OnnxExporterError as error:
        reason = str(error.__cause__ or error).strip().splitlines()[0]
        raise SandlotError(f"PyTorch cannot export this network. {reason}") from error
    assert program is not None
    model = program.model_proto
    for part in (model.graph, *model.graph.node):  # stack traces, with this machine's paths
        del part.metadata_props[:]
    for value in (*model.graph.input, *model.graph.output):
        value.type.tensor_type.shape.dim[0].dim_param = "rows"
    del model.graph.value_info[:]
    return bytes(model.SerializeToString())
