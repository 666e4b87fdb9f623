"""The files that the readers are timed on, and the peers that read them into the same arrays."""

import os
import re
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from row import Job, Peer
from running import random

sys.path.append(str(Path(__file__).parents[3] / "tests/fixtures/matlab"))
# Like everything else in the survey.
os.environ["POLARS_MAX_THREADS"] = "1"

OOXML = "http://schemas.openxmlformats.org"
ODF = "urn:oasis:names:tc:opendocument:xmlns"


def frame(rows: int, columns: int) -> Any:
    import polars as pl

    return pl.from_numpy(50 * random(rows, columns), [f"x{i}" for i in range(columns)])


def write_plain(path: str, rows: int) -> None:
    frame(rows, 11).write_csv(path, float_precision=4)


def write_wide(path: str, rows: int) -> None:
    frame(rows, 1500).write_csv(path, separator=";", decimal_comma=True, float_precision=2)


def write_mixed(path: str, rows: int) -> None:
    import polars as pl

    row = pl.int_range(rows)
    when = pl.from_epoch(1_700_000_000 + 60 * row).dt.strftime("%F %T").alias("when")
    alloy = (row * 7 % 3).replace_strict([0, 1, 2], ["brass", "steel", "zinc"]).alias("alloy")
    frame(rows, 5).select(when, alloy, pl.all()).write_csv(path, float_precision=4)


def write_archive(path: str, files: dict[str, str]) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, text in files.items():
            archive.writestr(name, text, zipfile.ZIP_STORED if name == "mimetype" else None)


def write_xlsx(path: str, rows: int) -> None:
    cells = "".join(f'<c r="{letter}{{0}}"><v>{{{i}:.4f}}</v></c>' for i, letter in enumerate("ABCDEFGHIJK", 1))
    row = f'<row r="{{0}}">{cells}</row>'
    body = "".join(row.format(number, *values) for number, values in enumerate(frame(rows, 11).rows(), 1))
    kinds = f"{OOXML}/officeDocument/2006/relationships"
    link = f'<Relationships><Relationship Id="r1" Type="{kinds}/{{}}" Target="{{}}"/></Relationships>'
    sheets = '<sheets><sheet name="Data" sheetId="1" r:id="r1"/></sheets>'
    files = {
        "_rels/.rels": link.format("officeDocument", "xl/workbook.xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{kinds}">{sheets}</workbook>',
        "xl/_rels/workbook.xml.rels": link.format("worksheet", "worksheets/sheet1.xml"),
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{body}</sheetData></worksheet>",
    }
    write_archive(path, files)


def write_ods(path: str, rows: int) -> None:
    cell = '<table:table-cell office:value-type="float" office:value="{0}"><text:p>{0}</text:p></table:table-cell>'
    row = "<table:table-row>" + "".join(cell.format(f"{{{i}:.4f}}") for i in range(11)) + "</table:table-row>"
    body = "".join(row.format(*values) for values in frame(rows, 11).rows())
    spaces = " ".join(f'xmlns:{name}="{ODF}:{name}:1.0"' for name in ["office", "table", "text"])
    sheet = f'<office:spreadsheet><table:table table:name="Data">{body}</table:table></office:spreadsheet>'
    files = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": f"<office:document-content {spaces}><office:body>{sheet}</office:body></office:document-content>",
    }
    write_archive(path, files)


def write_npy(path: str, rows: int) -> None:
    import numpy as np

    np.save(path, random(rows, 500))


def write_mat(path: str, variables: dict[str, Any]) -> None:
    from writers import Version5, Version73

    (Version73() if "73" in path or "cells" in path else Version5()).write(Path(path), variables)


def write_matrix(path: str, rows: int) -> None:
    write_mat(path, {"x": random(rows, 11)})


def network(weights: int) -> Any:
    from networks import Net, chain, mapminmax

    layers = [(weights // 100, "tansig", True), (2, "purelin", True)]
    net = Net([(97, [mapminmax(97)])], layers, chain(2), [mapminmax(2)])
    net.weights = {link: random(*weights.shape) for link, weights in net.weights.items()}
    return net


def write_struct(path: str, numbers: int) -> None:
    write_mat(path, {"results": {"x": random(numbers // 10, 10), "net": network(500).to_object()}})


def write_cells(path: str, steps: int) -> None:
    from writers import cell

    write_mat(path, {"X": cell([list(random(steps, 3, 1))]), "net": network(500).to_object()})


def write_function(path: str, weights: int) -> None:
    from functions import Writer

    Path(path).write_text(Writer(network(weights), cells=True).source("generated"))


def inputs_and_target(table: Any) -> Any:
    """Rows are samples, and each array is contiguous, as training needs."""
    import numpy as np

    return np.ascontiguousarray(table[:, :-1]), np.ascontiguousarray(table[:, -1])


def of_frame(table: Any) -> Any:
    return table[:, :-1].to_numpy(order="c"), table[:, -1].to_numpy()


def read_csv(path: str) -> Any:
    import polars as pl

    if "wide" in path:
        return of_frame(pl.read_csv(path, separator=";", decimal_comma=True))
    table = pl.read_csv(path)
    return of_frame(table.drop("when").to_dummies("alloy") if "mixed" in path else table)


def read_workbook(path: str) -> Any:
    import polars as pl

    return of_frame((pl.read_ods if path.endswith("ods") else pl.read_excel)(path, has_header=False))


def read_npy(path: str) -> Any:
    import numpy as np

    return inputs_and_target(np.load(path))


def read_v7(path: str) -> Any:
    from scipy.io import loadmat

    variables = loadmat(path)
    return inputs_and_target(variables["x"]) if "x" in variables else variables


def read_v73(path: str) -> Any:
    """The matrix, or else every value in the file, since a network may be in any cell."""
    import h5py

    def read(node: Any) -> Any:
        if isinstance(node, h5py.Group):
            return [read(member) for name, member in node.items() if name != "#refs#"]
        return [read(file[own]) for own in node[()].flat] if node.dtype == h5py.ref_dtype else node[()]

    with h5py.File(path) as file:
        return inputs_and_target(file["x"][()].T) if "x" in file else read(file)


def read_numbers(path: str) -> Any:
    import numpy as np

    matrices = re.findall(r"= \[([-\d][^\]]*)\]", Path(path).read_text())
    return [np.fromstring(matrix.replace(";", " "), sep=" ") for matrix in matrices]


def peer(name: str, file: str, write: Callable[[str, int], None], read: Callable[[str], Any]) -> Peer:
    def prepare(size: int) -> Job:
        write(f"{size}-{file}", size)
        return lambda: read(f"{size}-{file}")

    return Peer(name, prepare, environment="openblas")


PEERS = {
    "Read CSV, 11 columns: rows": peer("Polars", "plain.csv", write_plain, read_csv),
    "Read CSV, 1,500 columns, decimal commas: rows": peer("Polars", "wide.csv", write_wide, read_csv),
    "Read CSV, a date, a category and 5 numbers: rows": peer("Polars", "mixed.csv", write_mixed, read_csv),
    "Read xlsx, 11 columns: rows": peer("Polars", "table.xlsx", write_xlsx, read_workbook),
    "Read ods, 11 columns: rows": peer("Polars", "table.ods", write_ods, read_workbook),
    "Read `.npy`, 500 columns: rows": peer("NumPy", "table.npy", write_npy, read_npy),
    "Read `.mat` 7, 11 columns: rows": peer("SciPy", "v7.mat", write_matrix, read_v7),
    "Read `.mat` 7.3, 11 columns: rows": peer("h5py", "v73.mat", write_matrix, read_v73),
    "`import` from a `.mat` 7 struct: other numbers": peer("SciPy", "struct.mat", write_struct, read_v7),
    "`import` from `.mat` 7.3, beside a series: cells": peer("h5py", "cells.mat", write_cells, read_v73),
    "`import` of a generated function: weights": peer("NumPy, numbers only", "function.m", write_function, read_numbers),
}
