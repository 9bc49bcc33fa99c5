"""`fnann predict`: a saved model's answer for each row of a table."""

import csv
import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, echo

from fnann.cli.options import AsJson, check_output
from fnann.cli.startup import compile_quickly
from fnann.cli.table_options import Encoding, File, Sheet
from fnann.cli.terminal import as_text, print_json, printable
from fnann.files.atomic import write_atomically

if TYPE_CHECKING:
    from fnann.files.models import Predictions


def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="A file that `fnann train` wrote.")],
    file: File,
    id_column: Annotated[
        str | None, Option("--id", metavar="COLUMN", help="Copy this column beside the answers.")
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = "utf-8",
    out: Annotated[
        Path | None, Option(metavar="CSV", help="Write the CSV here, not to standard output.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Predict each row of a table with a saved model, as CSV."""
    check_output("--out", out, file, model)
    compile_quickly()

    from fnann.files.models import load_model, predict_table

    saved = load_model(model)
    answers = predict_table(saved, file, id_column=id_column, sheet=sheet, encoding=encoding)
    echo(printable(answers.summary), err=True)
    if out:
        write_atomically(out, _as_csv(answers, id_column))
    if as_json:
        about = {"target": saved.schema["target"], "task": saved.schema["task"]}
        print_json(about | {"predictions": _as_records(answers)})
    elif not out:
        sys.stdout.buffer.write(_as_csv(answers, id_column))


def _as_csv(answers: "Predictions", id_column: str | None) -> bytes:
    columns = {"prediction": [as_text(str(value)) for value in answers.values]}
    for label, chances in answers.probabilities.items():
        columns[f"p({label})"] = [f"{chance:.6f}" for chance in chances.tolist()]
    if answers.outside:
        far = (answers.outside.get(row, ()) for row in range(len(answers.values)))
        columns["outside training range"] = [as_text("; ".join(names)) for names in far]
    if id_column is not None:
        name = f"{id_column} (id)" if id_column in columns else id_column
        columns = {name: [as_text(cell) for cell in answers.ids or ()]} | columns
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(as_text, columns))
    writer.writerows(zip(*columns.values(), strict=True))
    return text.getvalue().encode()


def _as_records(answers: "Predictions") -> list[dict[str, object]]:
    records = []
    for row, value in enumerate(answers.values):
        record: dict[str, object] = {"line": int(answers.lines[row]), "prediction": value}
        if answers.ids is not None:
            record["id"] = answers.ids[row]
        if answers.probabilities:
            chances = answers.probabilities.items()
            record["probabilities"] = {label: round(float(p[row]), 6) for label, p in chances}
        if row in answers.outside:
            record["outside"] = answers.outside[row]
        records.append(record)
    return records
