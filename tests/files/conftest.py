import pytest


@pytest.fixture
def save(tmp_path):
    """Write columns, given by name, as a table."""

    def write(separator=",", **columns):
        rows = [columns, *zip(*columns.values(), strict=True)]
        path = tmp_path / "table.csv"
        path.write_text("".join(separator.join(map(str, row)) + "\n" for row in rows), "utf-8")
        return path

    return write
