"""Write docs/policies.md from the policies' own docstrings and parameters."""

from pathlib import Path

from bandit_tui.cli.catalogue import policy_reference

PAGE = Path(__file__).with_name("policies.md")
INTRODUCTION = """\
# Policies

This page is made from the code by `python docs/generate.py`. `bandit-tui show NAME` prints one entry.

There are K arms and T steps. t pulls have been made, and s = t + 1. An arm has shown n rewards, with mean m and
variance v (divided by n). Q is its running estimate, and r a reward. The width b, the divergence d and the posterior
come from the [reward model](scenarios.md#reward-models).

Ties are broken at random. To a policy with a bound or an index, an arm with no reward yet comes before all others. Only
the pulled arm's estimate changes, unless the rule says "all arms".

## The policies

"""


def page() -> str:
    return INTRODUCTION + policy_reference()


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
