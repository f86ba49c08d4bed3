import shutil
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from chronovia.datasets.example import SHA256

TUTORIAL = Path(__file__).parents[1] / "docs" / "tutorial.ipynb"


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_the_tutorial_is_stored_without_outputs():
    notebook = nbformat.read(TUTORIAL, 4)
    nbformat.validate(notebook)
    assert not any(cell.outputs or cell.execution_count for cell in code_cells(notebook))


def execute(keep, folder, monkeypatch):
    """Run some cells, check that they show their figures, and give the last one's output."""
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(TUTORIAL, 4)
    notebook.cells = list(filter(keep, code_cells(notebook)))
    for cell in NotebookClient(notebook, timeout=600).execute(cwd=str(folder)).cells:
        pictures = [output for output in cell.outputs if "image/png" in output.get("data", {})]
        assert len(pictures) == cell.source.count("plt.show()"), cell.source
        assert not [output for output in cell.outputs if "Warning" in output.get("text", "")]
    return notebook.cells[-1].outputs[-1]


def is_real(cell):
    return "real-data" in cell.metadata.get("tags", ())


def test_the_tutorial_runs_and_shows_its_figures(tmp_path, monkeypatch):
    last = execute(lambda cell: not is_real(cell), tmp_path, monkeypatch)
    assert last.data["text/plain"] == "True"
    assert (tmp_path / "chronovia-tutorial" / "results" / "report.html").is_file()


def test_the_worked_example_ends_in_its_sentence(shared, tmp_path, monkeypatch):
    (tmp_path / "tunisia").mkdir()
    for name in SHA256:  # with the files in place, nothing is downloaded
        shutil.copyfile(shared / "data" / "tunisia" / name, tmp_path / "tunisia" / name)
    last = execute(lambda cell: is_real(cell) or "import " in cell.source, tmp_path, monkeypatch)
    assert last.text.startswith("A road probably joined Carthage and Ammaedara by AD ")
    assert "from 88 towns and 29 milestones" in last.text
