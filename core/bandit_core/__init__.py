"""Multi-armed bandit experiments, without an interface. docs/python.md is the guide.

Importing this does not import Numba. The first run does.
"""

from bandit_core.analysis.context_verdicts import worth_of_context
from bandit_core.analysis.gains import gains
from bandit_core.analysis.results import Estimate, Results
from bandit_core.analysis.studies import Study
from bandit_core.analysis.verdicts import verdict
from bandit_core.common.errors import BanditError, Cancelled, InputError, PolicyError
from bandit_core.data.questions import Question
from bandit_core.experiment.ab_test import ab_test
from bandit_core.experiment.model import Experiment
from bandit_core.experiment.plugins import load_plugin
from bandit_core.experiment.scenario import Scenario
from bandit_core.files.documents import load, load_results
from bandit_core.files.experiments import save_experiment
from bandit_core.files.exports import export, export_pulls, export_traces
from bandit_core.hooks.hooked import parameter
from bandit_core.hooks.layout import matrix, symmetric, vector
from bandit_core.maths.vectors import add_identity, add_outer, add_scaled, dot, multiply
from bandit_core.policies.beliefs import BetaBelief, NormalBelief, posterior
from bandit_core.policies.contract import ChancePolicy, IndexPolicy, PosteriorPolicy
from bandit_core.policies.narration import Words
from bandit_core.policies.state import Arm, Run
from bandit_core.policies.statistics.divergence import divergence, kl_bound
from bandit_core.policies.statistics.evidence import evidence, leader, threshold
from bandit_core.policies.statistics.posterior import posterior_draw
from bandit_core.running.parts import merge
from bandit_core.running.planning import Wish, plan_test
from bandit_core.running.replay import Moment, Pull, Replay
from bandit_core.running.simulation import Progress, run
from bandit_core.running.sweeps import sweep
from bandit_core.running.tracing import trace_run
from bandit_core.worlds.contract import Motion, Rewards
from bandit_core.worlds.state import TrueArm, WorldRun

__all__ = [
    "Arm",
    "BanditError",
    "BetaBelief",
    "Cancelled",
    "ChancePolicy",
    "Estimate",
    "Experiment",
    "IndexPolicy",
    "InputError",
    "Moment",
    "Motion",
    "NormalBelief",
    "PolicyError",
    "PosteriorPolicy",
    "Progress",
    "Pull",
    "Question",
    "Replay",
    "Results",
    "Rewards",
    "Run",
    "Scenario",
    "Study",
    "TrueArm",
    "Wish",
    "Words",
    "WorldRun",
    "ab_test",
    "add_identity",
    "add_outer",
    "add_scaled",
    "divergence",
    "dot",
    "evidence",
    "export",
    "export_pulls",
    "export_traces",
    "gains",
    "kl_bound",
    "leader",
    "load",
    "load_plugin",
    "load_results",
    "matrix",
    "merge",
    "multiply",
    "parameter",
    "plan_test",
    "posterior",
    "posterior_draw",
    "run",
    "save_experiment",
    "sweep",
    "symmetric",
    "threshold",
    "trace_run",
    "vector",
    "verdict",
    "worth_of_context",
]
