"""Seconds for each pull that PyMAB takes on one of the baseline's workloads. It runs in PyMAB's own Python."""

import sys
import time

import numpy as np
import pymab
from pymab import environments, policies

RUNS = 30 if sys.argv[1] in ("W5", "W6") else 500
STEPS = 1000
POLICIES = {
    "W1": lambda: policies.EpsilonGreedyPolicy(n_arms=10, epsilon=0.1),
    "W2": lambda: policies.KLUCBPolicy(n_arms=3),
    "W3": lambda: policies.UCBPolicy(n_arms=3),
    "W4": lambda: policies.BernoulliThompsonSamplingPolicy(n_arms=3),
    "W5": lambda: policies.LinUCBPolicy(n_arms=10, n_features=10),
    "W6": lambda: policies.LinearThompsonSamplingPolicy(n_arms=10, n_features=10),
}

if __name__ == "__main__":
    arms = pymab.BanditEnvironment(means=np.array([0.02, 0.06, 0.1]), reward_model=pymab.BernoulliReward())
    if sys.argv[1] == "W1":
        arms = pymab.BanditEnvironment(means=np.random.default_rng(0).normal(size=10))
    elif sys.argv[1] in ("W5", "W6"):
        visitors = environments.GaussianContextProvider(n_arms=10, n_features=10, std=10**-0.5)
        arms = environments.LinearContextualEnvironment(np.random.default_rng(0).normal(size=(10, 10)), visitors)
    config = pymab.ExperimentConfig(horizon=STEPS, n_replicates=RUNS, seed=0)
    experiment = pymab.Experiment(environment=arms, policies={"policy": POLICIES[sys.argv[1]]()}, config=config)
    start = time.perf_counter()
    experiment.run()
    print((time.perf_counter() - start) / (RUNS * STEPS))
