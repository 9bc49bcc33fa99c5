"""The outcome of grading one file. Every kind of report is a view of this."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

Status = Literal["passed", "failed", "error", "timeout", "todo"]


@dataclass(frozen=True)
class Example:
    """The smallest failing case, as text."""

    arguments: dict[str, str]
    expected: str | None  # None where many answers are right
    got: str | None  # None where the function raised
    position: int = 0  # among the question's cases


@dataclass(frozen=True)
class Mark:
    name: str
    score: float
    max_score: float
    status: Status
    message: str = ""
    diagnosis: str | None = None
    mistake: str | None = None  # the diagnosis's short name, for counting over a class
    example: Example | None = None
    printed: str = ""


@dataclass(frozen=True)
class Result:
    assignment: str
    seed: int
    questions: tuple[Mark, ...]
    notes: tuple[str, ...] = ()  # on the file, where they cost no mark

    @property
    def score(self) -> float:
        return sum(mark.score for mark in self.questions)

    @property
    def max_score(self) -> float:
        return sum(mark.max_score for mark in self.questions)

    @property
    def passed(self) -> bool:
        return all(mark.status == "passed" for mark in self.questions)

    def as_json(self) -> dict[str, Any]:
        return {"version": 1, "score": self.score, "max_score": self.max_score, **asdict(self)}
