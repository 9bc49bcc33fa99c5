"""The options of the commands that read a table."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fnann.cli.options import comma_list

MOMENTUM, BATCH_SIZE, FOLDS, RESTARTS, TEST = 0, 32, 5, 1, 0.2  # the defaults of both commands

File = Annotated[Path, Argument(metavar="FILE", help="A table with one example a row.")]
Target = Annotated[str, Option(metavar="COLUMN", help="The column to predict.")]
Task = Annotated[str | None, Option(metavar="KIND", help="classes or quantity; else inferred.")]
Drop = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="Ignore a column; may be repeated.")
]
Categories = Annotated[
    list[str] | None,
    Option(metavar="COLUMN", help="Take a column as categories, as spelt; may be repeated."),
]
Group = Annotated[
    str | None, Option(metavar="COLUMN", help="Keep rows that share this value together.")
]
Time = Annotated[
    str | None, Option(metavar="COLUMN", help="Order by this, and test only on later rows.")
]
Independent = Annotated[
    bool, Option("--independent", help="Split rows at random, even if they seem related.")
]
KeepOdd = Annotated[
    bool, Option("--keep-odd", help="Keep odd cells, such as -9999, as they are written.")
]
PlainScaling = Annotated[
    bool, Option("--plain-scaling", help="Do not compress columns that have heavy tails.")
]
Balanced = Annotated[
    bool, Option("--balanced", help="Give every class the same weight, in training and score.")
]
Sheet = Annotated[str | None, Option(metavar="NAME", help="A workbook's sheet, or its position.")]
Encoding = Annotated[str, Option(metavar="NAME", help="The text's, such as windows-1252.")]

Hidden = Annotated[
    str | None,
    Option(
        metavar="LIST",
        help="Widths to try; 32x16 is two layers, 0 is none. By default log2(inputs),32,32x16.",
    ),
]
Rates = Annotated[
    str | None, Option(metavar="LIST", help="Learning rates. By default 0.003,0.01,0.03,0.1,0.3.")
]
Decays = Annotated[str | None, Option(metavar="LIST", help="Weight decays, such as 0,0.01.")]
Epochs = Annotated[
    str | None, Option(metavar="LIST", help="Stopping times. By default about 4,000 steps' worth.")
]
Momentum = Annotated[
    float, Option(min=0, max=0.999, metavar="F", help="The share of each step kept in the next.")
]
Folds = Annotated[int, Option(min=2, metavar="N", help="Number of folds.")]
Restarts = Annotated[
    int, Option(min=1, max=1000, metavar="N", help="Random starts to average over.")
]
BatchSize = Annotated[int, Option(min=1, metavar="N", help="Rows a step; 1 is online learning.")]
Test = Annotated[
    float, Option(min=0, max=0.9, metavar="F", help="Fraction kept for the final test.")
]
Plot = Annotated[
    Path | None,
    Option(metavar="PICTURE", help="Draw error against size, and the best one's learning curve."),
]


def grid(
    hidden: str | None, lr: str | None, decay: str | None, epochs: str | None
) -> dict[str, Any]:
    """The lists that were given, as keywords of `mlp.select`.

    >>> grid("0,32x16", None, None, "50")
    {'hidden': [(), (32, 16)], 'epochs': [50]}
    """
    lists: dict[str, tuple] = {
        "hidden": ("--hidden", hidden, _widths, "8,32,32x16"),
        "rates": ("--lr", lr, float, "0.1,1"),
        "decays": ("--decay", decay, float, "0,0.01"),
        "epochs": ("--epochs", epochs, int, "50,200"),
    }
    return {name: comma_list(*given) for name, given in lists.items() if given[1] is not None}


def _widths(text: str) -> tuple[int, ...]:
    return () if text == "0" else tuple(int(width) for width in text.lower().split("x"))
