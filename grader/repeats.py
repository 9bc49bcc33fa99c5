"""One mistake costs once: as much as the most that it loses in any one question.

Each question is first marked on its own. A total is then the points, less each mistake's largest
loss. Mending a function takes a loss away and changes no other, so the total cannot fall.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import jax
import numpy as np

from grader import jax_mistakes
from grader.assignment import Case, Question
from grader.attempt import Raised
from grader.result import Mark


class Finding(NamedTuple):
    """A question's mark on its own."""

    question: Question
    mark: Mark
    shows_work: bool = False
    traced: bool = False  # whether it called a stand-in under jit, vmap or the like

    def saying(self, sentence: str) -> "Finding":
        message = f"{self.mark.message}\n{sentence}".strip()
        return self._replace(mark=replace(self.mark, message=message))

    @property
    def loss(self) -> float:
        return self.mark.max_score - self.mark.score

    @property
    def mistake(self) -> Hashable:
        """What another finding must share to be the same mistake. None is shared with nothing."""
        if self.mark.mistake in jax_mistakes.HINTS:
            # These show nothing about the rest of a function, so it must be the very same line.
            return self.question.target, self.mark.message
        return self.mark.mistake if self.shows_work else None


def charged_once(finding: Finding, earlier: Sequence[Finding]) -> Mark:
    """The mark, with the points given back that its mistake has already cost."""
    same = [other for other in earlier if finding.mistake and other.mistake == finding.mistake]
    mark, dearest = finding.mark, max(same, key=lambda other: other.loss, default=None)
    if dearest is None or dearest.loss == 0:
        return mark
    repeat = f"This repeats the mistake in {dearest.mark.name}"
    if dearest.loss >= finding.loss:
        message = f"{repeat}. It costs once; fix both."
        return Mark(mark.name, mark.max_score, mark.max_score, "passed", message)
    mark = finding.saying(
        f"{repeat}, so you get back the {dearest.loss:g} that it cost there."
    ).mark
    return replace(mark, score=mark.score + dearest.loss)


def shows_work(cases: Sequence[Case], answers: Sequence[Any], outcomes: Sequence[Any]) -> bool:
    """False for a function that only raises, hands back an argument, or gives one fixed value."""
    ran = [i for i, outcome in enumerate(outcomes) if not isinstance(outcome, Raised)]

    def is_idle(results: Sequence[Any]) -> bool:
        firsts = {i: next(iter(_arrays(results[i])), np.zeros(0)) for i in ran}
        copied = (any(np.array_equal(firsts[i], a) for a in _arrays(cases[i])) for i in ran)
        return all(copied) or np.unique(np.concatenate([*firsts.values()])).size <= 1

    return bool(ran) and (is_idle(answers) or not is_idle(outcomes))


def _arrays(value: Any) -> list[np.ndarray]:
    leaves = (np.ravel(leaf) for leaf in jax.tree.leaves(value))
    return [leaf for leaf in leaves if leaf.dtype.kind in "biuf"]
