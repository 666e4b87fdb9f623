"""The peers of the exports, which write only the weights."""

import io
import json
import subprocess
from pathlib import Path

from row import Job, Peer
from running import ONE_SAMPLE, random


def text(weights: int) -> Job:
    values = random(weights).tolist()
    return lambda: json.dumps(values)


def graph(weights: int) -> Job:
    from onnx import helper, numpy_helper

    values = random(weights // 100, 100)

    def write() -> bytes:
        own = helper.make_graph([], "model", [], [], [numpy_helper.from_array(values, "weights")])
        return helper.make_model(own).SerializeToString()

    return write


def workbook(weights: int) -> Job:
    from xlsxwriter import Workbook

    rows = random(weights // 100, 100).tolist()

    def write() -> None:
        with Workbook(io.BytesIO(), {"in_memory": True}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)

    return write


def library(weights: int) -> Job:
    Path("weights.c").write_text(f"const double weights[] = {{{json.dumps(random(weights).tolist())[1:-1]}}};")
    return lambda: subprocess.check_call(["cc", "-O2", "-shared", "-fPIC", "weights.c", "-o", "weights.so"])


PEERS = {
    "Export the six text formats, 97-n-2: weights": Peer("Python's `json`, 6 times", text, 1 / 6),
    "Export ONNX, 97-n-2: weights": Peer("`onnx`, weights only", graph, environment="openblas"),
    "Export xlsx, 97-n-2: weights": Peer("XlsxWriter, weights only", workbook, environment="openblas"),
    "Export FMU, 97-n-2: weights": Peer("`cc`, weights only", library),
    "Exported C at `-O2`, one sample, 7-n-2: units": ONE_SAMPLE,
}
