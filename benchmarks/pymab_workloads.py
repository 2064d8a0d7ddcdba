"""Seconds for each pull that PyMAB takes on one of the baseline's workloads. It runs in PyMAB's own Python."""

import sys
import time

import numpy as np
import pymab
from pymab import policies

RUNS, STEPS = 500, 1000
POLICIES = {
    "W1": lambda: policies.EpsilonGreedyPolicy(n_arms=10, epsilon=0.1),
    "W2": lambda: policies.KLUCBPolicy(n_arms=3),
    "W3": lambda: policies.UCBPolicy(n_arms=3),
    "W4": lambda: policies.BernoulliThompsonSamplingPolicy(n_arms=3),
}

if __name__ == "__main__":
    arms = pymab.BanditEnvironment(means=np.array([0.02, 0.06, 0.1]), reward_model=pymab.BernoulliReward())
    if sys.argv[1] == "W1":
        arms = pymab.BanditEnvironment(means=np.random.default_rng(0).normal(size=10))
    config = pymab.ExperimentConfig(horizon=STEPS, n_replicates=RUNS, seed=0)
    experiment = pymab.Experiment(environment=arms, policies={"policy": POLICIES[sys.argv[1]]()}, config=config)
    start = time.perf_counter()
    experiment.run()
    print((time.perf_counter() - start) / (RUNS * STEPS))
