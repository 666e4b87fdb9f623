"""From data to an exported model, as a user goes."""

import csv
import json
import math
import re
import shutil
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import scipy.io
from driver import FIXTURES, App, Start
from playwright.sync_api import expect


def answer(app: App) -> float:
    expect(app.page.locator("#answer b")).to_be_visible()
    return float(app.page.locator("#answer b").inner_text())


def first_column(text: str) -> list[str]:
    return [row[0] for row in csv.reader(text.splitlines()[1:])]


def test_body_fat_from_import_to_export(start: Start) -> None:
    app = start()
    page = app.page
    app.button("Body fat").click()
    expect(page.get_by_text("252 samples · 14 columns")).to_be_visible()
    expect(page.get_by_text("13 inputs → bodyfat")).to_be_visible()

    app.step("Network")
    expect(page.get_by_alt_text("with 151 weights")).to_be_visible()
    app.design(hidden="6,3", test="25", seed="1")
    expect(page.get_by_alt_text(f"with {14 * 6 + 7 * 3 + 4} weights")).to_be_visible()
    app.train()
    expect(page.get_by_role("status")).to_contain_text("stopped because the validation error")
    assert page.locator("#chart polyline[points*=' ']").count() == 3

    app.step("Results")
    fit = app.shallownet("fit", "bodyfat", "--hidden=6,3", "--ratios=60,15,25", "--seed=1", "--json")
    sets = [json.loads(fit)[name] for name in ("train", "validation", "test")]
    assert app.score("Samples") == [151, 38, 63]
    assert app.score("MSE") == pytest.approx([own["mse"] for own in sets], rel=1e-3)
    assert {"Regression", "Errors", "Fit", "Performance", "Training state"} <= set(app.see_plots())

    page.get_by_role("tab", name="Try inputs").click()
    shown = answer(app)
    expect(page.locator("#answer")).to_contain_text("95% interval")
    model = app.keep_recipe()
    assert shown == pytest.approx(
        float(first_column(app.shallownet("predict", model, "bodyfat"))[-1]), rel=1e-4
    )
    assert "Linear regression" in app.download("Save the report").read_text()

    app.step("Results")
    app.control("abdomen").fill("900")
    expect(page.get_by_text("where the model is unreliable: abdomen")).to_be_visible()
    assert answer(app) != shown
    app.control("abdomen").fill("")
    expect(page.get_by_role("alert")).to_have_text("Give a number for abdomen.")
    app.repeat()


def test_an_uploaded_workbook_with_a_sheet_to_test_on(start: Start) -> None:
    app = start()
    page = app.page
    random = np.random.default_rng(1)
    book = openpyxl.Workbook()
    book.remove(book.worksheets[0])
    for name, rows in [("Spring", 40), ("Summer's trials", 120)]:
        sheet = book.create_sheet(name)
        sheet.append(["Press trials"])
        sheet.append(["specimen", "temp (°C)", "alloy", "strength", "line", "noise"])
        for row in range(rows):
            temp, steel, line = random.uniform(10, 90), row % 2, row % 3
            strength = math.sin(temp / 20) + steel + (line == 1) + random.normal(0, 0.01)
            sheet.append([f"S-{row}", temp, ["brass", "steel"][steel], strength, line, random.normal()])
    file = app.folder / "press trials.xlsx"
    book.save(file)

    app.open(file)
    expect(page.get_by_text("40 samples")).to_be_visible()
    app.choose("Sheet", "Summer's trials")
    expect(page.get_by_text("120 samples")).to_be_visible()
    expect(page.locator("#data-notes")).to_contain_text("skipped as text above the table")
    expect(page.locator("#data-notes")).to_contain_text('("specimen"): left out of the inputs')
    expect(app.control("Role of specimen")).to_have_value("unused")
    app.choose("Predict", "strength")
    app.choose("Role of noise", "Unused")
    app.choose("Role of line", "Category")
    expect(page.get_by_text("3 inputs → strength")).to_be_visible()
    app.design(hidden="4", trainer="br", epochs="60", transfer="logsig", seed="2")
    app.train()
    model = app.keep_recipe()

    app.step("Results")
    page.get_by_role("tab", name="Test on another file").click()
    page.get_by_label("Test file").set_input_files(file)
    assert app.score("Samples", "test-scores") == [120]
    page.get_by_role("combobox", name="Sheet").select_option("Spring")
    expect(page.locator("#test-scores td").first).to_have_text("40")
    tested = json.loads(app.shallownet("test", model, file, "--sheet=Spring", "--json"))["test"]
    assert app.score("MSE", "test-scores") == pytest.approx([tested["mse"]], rel=1e-3)
    assert "Regression" in app.see_plots("test-plots")

    page.get_by_role("tab", name="Try inputs").click()
    app.control("temp").fill("50")
    app.control("alloy").select_option(label="brass")
    app.control("line").select_option(label="1")
    expect(page.locator("#answer b")).to_have_text(re.compile(r"^1\.(5[5-9]|6[0-4])"))  # sin(2.5) + 1
    app.repeat()


def test_time_series(start: Start) -> None:
    app = start()
    page = app.page
    files = [app.copy(f"awkward/recording_{name}.csv") for name in "ab"]
    app.open(*files)
    app.control("Time series").check()
    app.design(hidden="3", delays="1:3", epochs="30", seed="1")
    expect(page.get_by_alt_text(f"with {(3 + 2 + 1) * 3 + 4} weights")).to_be_visible()
    app.train()
    app.step("Results")
    assert len(app.score("RMSE, free run")) == 3
    assert {"Free run", "One step ahead", "Autocorrelation"} <= set(app.see_plots())
    page.get_by_role("tab", name="Try inputs").click()
    expect(app.control("y, 3 back")).to_be_visible()
    shown = answer(app)
    predicted = app.shallownet("predict", app.keep_recipe(), files[1], "--loop=open")
    assert shown == pytest.approx(float(first_column(predicted)[-1]), rel=1e-4)

    app.design(loop="open", divide="int")
    app.train()
    app.keep_recipe()
    app.step("Data")
    app.open(files[0])
    app.control("Time series").check()
    for kind in ("timedelaynet", "narnet", "layrecnet"):
        app.design(kind=kind)
        app.train()
        app.keep_recipe()
        assert f"= {kind}(" in app.recipes[-1].program
    app.design(kind="narxnet", loop="", delays="0,2")
    app.control("MATLAB’s defaults").check()
    app.train()
    app.keep_recipe()
    app.repeat()


def test_every_example_trains_as_it_comes(start: Start) -> None:
    app = start("bodyfat")
    app.design(epochs="8", hidden="3")
    app.step("Data")
    for example in app.page.locator("#example option:enabled").all_inner_texts():
        app.step("Data")
        app.choose("Example", example)
        app.train()
        app.keep_recipe()
    kinds = {re.findall(r"= (\w+net)\(", recipe.program)[0] for recipe in app.recipes}
    assert len(app.recipes) >= 9 and kinds == {"fitnet", "patternnet", "narxnet", "narnet"}
    app.repeat()


def test_classes(start: Start) -> None:
    app = start("iris")
    expect(app.control("Classes")).to_be_checked()
    app.design(seed="1")
    app.train()
    app.step("Results")
    assert app.score("Accuracy")[0] > 90
    assert {"Confusion", "ROC"} <= set(app.see_plots())
    app.page.get_by_role("tab", name="Try inputs").click()
    for field, value in zip(
        app.page.locator("#trial input").all(), ["5.1", "3.5", "1.4", "0.2"], strict=True
    ):
        field.fill(value)
    expect(app.page.locator("#answer b")).to_have_text("setosa")


def test_matlabs_layout_and_a_second_file_of_targets(start: Start) -> None:
    app = start()
    x = np.random.default_rng(2).uniform(-1, 1, (3, 80))
    t = np.stack([x[0] * x[1], x[2] ** 2])
    scipy.io.savemat(app.folder / "data.mat", {"x": x, "t": t})
    app.open(app.folder / "data.mat")
    expect(app.page.get_by_role("alert")).to_contain_text("several variables could be the table")
    app.choose("Variable", "x")
    app.control("Columns").check()
    app.choose("Targets are in", "Variable t")
    expect(app.page.get_by_text("80 samples · 5 columns")).to_be_visible()
    app.design(epochs="20")
    app.train()
    app.keep_recipe()
    app.step("Results")
    app.page.get_by_role("tab", name="Test on another file").click()
    app.page.get_by_label("Test file").set_input_files(app.folder / "data.mat")
    assert app.score("Samples", "test-scores") == [80]

    np.savetxt(app.folder / "x.csv", x.T, delimiter=",")
    np.savetxt(app.folder / "t.csv", t.T, delimiter=",", header="product,square", comments="")
    app.step("Data")
    app.open(app.folder / "x.csv")
    with app.page.expect_file_chooser() as chooser:
        app.choose("Targets are in", "Another file…")
    chooser.value.set_files(app.folder / "t.csv")
    app.choose("Role of product", "Unused")
    expect(app.page.get_by_text("3 inputs → square")).to_be_visible()
    app.train()
    app.keep_recipe()
    app.step("Results")
    app.page.get_by_label("Test file").set_input_files(app.folder / "x.csv")
    expect(app.page.get_by_text("Now the targets for x.csv")).to_be_visible()
    app.page.get_by_label("Test file").set_input_files(app.folder / "t.csv")
    assert app.score("Samples", "test-scores") == [80]
    app.repeat()


def test_data_and_columns_from_the_command_line(start: Start, tmp_path: Path) -> None:
    file = Path(shutil.copy(FIXTURES / "awkward/semicolon.csv", tmp_path))
    app = start(file.name, file.name, "--target", "1", "--inputs", "2,4", "--decimal", ",")
    expect(app.page.get_by_text("2 inputs → ")).to_be_visible()
    expect(app.page.locator("#preview select").first).to_have_value("target")
    app.train()
    app.keep_recipe()
    app.repeat()


def test_stopping_a_long_run_keeps_the_best_weights(start: Start) -> None:
    app = start("peaks")
    page = app.page
    app.design(trainer="gd", epochs="1000000000", validation="0", hidden="30")
    app.start_training()
    expect(page.locator("#train-facts")).to_contain_text("Training error")
    curve = page.locator("#chart polyline.train")
    expect(curve).not_to_have_attribute("points", curve.get_attribute("points") or "")

    page.reload()
    app.button("Stop and keep the best").click()
    expect(page.get_by_role("status")).to_contain_text("You stopped the training")
    app.keep_recipe()
    assert 0 < int(re.findall(r"--epochs (\d+)", app.recipes[0].command)[0]) < 1_000_000_000
    app.repeat()


def test_finding_the_best(start: Start) -> None:
    app = start()
    page = app.page
    for name, task in [("few_samples", "Fitting"), ("recording_a", "Time series")]:
        lines = (FIXTURES / f"awkward/{name}.csv").read_text().splitlines()
        (app.folder / f"{name}.csv").write_text("\n".join(lines[:41]))
        app.open(app.folder / f"{name}.csv")
        app.control(task).check()
        app.step("Network")
        app.control("Find the best for me").check()
        expect(app.control("Hidden units")).to_have_count(0)
        app.design(seed="1")
        app.train()
        expect(page.get_by_role("status")).to_contain_text("The search chose")
        assert page.locator("#chart .candidate").count() > page.locator("#chart .chosen").count() > 0
        app.step("Results")
        assert "Search" in app.see_plots()
        app.keep_recipe()
        assert "--auto" in app.recipes[-1].command
    app.repeat()


def test_stopping_a_search_keeps_the_best_so_far(start: Start, tmp_path: Path) -> None:
    x = np.random.default_rng(3).uniform(-1, 1, (30_000, 4))
    np.save(tmp_path / "many.npy", np.column_stack([x, np.sin(4 * x).prod(axis=1)]))
    app = start("many.npy")
    app.step("Network")
    app.control("Find the best for me").check()
    app.start_training()
    expect(app.page.locator("#chart .candidate").first).to_be_attached()
    app.button("Stop and keep the best").click()
    expect(app.page.get_by_role("status")).to_contain_text("You stopped the search")
    app.keep_recipe()
    assert "stop_after=" in app.recipes[0].command
    app.repeat()


def test_every_export_is_the_command_lines(start: Start) -> None:
    app = start("bodyfat")
    app.train()
    model = app.keep_recipe()
    app.control("Name").fill("fat")
    formats = {
        "Rust": "rust",
        "Python": "python",
        "MATLAB": "matlab",
        "Excel": "xlsx",
        "ONNX": "onnx",
        "Equations": "equation",
        "Weights": "weights",
    }
    for title, name in formats.items():
        file = app.download(title)
        app.shallownet("export", model, "--to", name, "--out", file.name)
        assert file.stem == "fat" and file.read_bytes() == (app.folder / file.name).read_bytes()
    app.control("FMU time step").fill("0,25")
    assert b'stepSize="0.25"' in zipfile.ZipFile(app.download("FMU")).read("modelDescription.xml")

    app.control("C, Rust, ONNX").select_option("float")
    app.shallownet("export", model, "--to", "c", "--float", "--out", "fat.c")
    archive = zipfile.ZipFile(app.download("Source and header"))
    assert [archive.read(name) for name in ("fat.c", "fat.h")] == [
        (app.folder / name).read_bytes() for name in ("fat.c", "fat.h")
    ]
    app.control("Name").fill("2 fat")
    app.button("MATLAB").click()
    expect(app.page.get_by_role("alert")).to_contain_text("2 fat")

    app.step("Data")
    app.choose("Example", "Simple series")
    app.design(epochs="5")
    app.train()
    model = app.keep_recipe()
    expect(app.button("Excel")).to_be_disabled()
    app.control("Name").fill("plant")
    app.control("Loop").select_option("open")
    app.shallownet("export", model, "--to", "python", "--loop", "open", "--out", "plant.py")
    assert app.download("Python").read_text() == (app.folder / "plant.py").read_text()


def test_earlier_runs_stay_for_comparison(start: Start) -> None:
    app = start("bodyfat")
    app.train()
    app.design(hidden="3")
    app.train()
    app.button("Train again").click()
    rows = app.page.locator("#runs tbody tr")
    expect(rows).to_have_count(3)
    third, second, first = rows.locator("td:nth-child(5)").all_inner_texts()
    assert first == second != third, "a change keeps the seed, and a repeat draws another"

    app.page.get_by_role("radio", name="Run 1").check()
    app.button("Remove run 2").click()
    expect(rows).to_have_count(2)
    app.step("Export")
    expect(app.page.locator("#command")).to_contain_text("--hidden 10")
