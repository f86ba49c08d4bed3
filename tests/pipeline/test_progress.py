import sys

import nbclient
import nbformat
import pytest

import chronovia

STEPS = ["sensitivity", "stability"]


class CancelledError(Exception):
    pass


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return chronovia.write_demo(tmp_path_factory.mktemp("demo"))


def test_a_callback_hears_of_each_step_and_its_advance(study, tmp_path, capfd):
    heard = []
    chronovia.check(study, progress=False)  # which compiles the engine, if need be
    chronovia.run(study, steps=STEPS, out=tmp_path, progress=heard.append)
    starts = [each.step for each in heard if each.total is None and not each.note]
    assert starts == ["read", "network", "activation", *STEPS, "writing"]
    for step in ("activation", *STEPS):
        counted = [(each.done, each.total) for each in heard if each.step == step and each.total]
        assert counted == sorted(counted)
        assert counted[-1][0] == counted[-1][1]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("step", "done"), [("read", 0), ("activation", 1), ("sensitivity", 1), ("report", 0)]
)
def test_raising_in_the_callback_cancels_and_leaves_earlier_results(study, tmp_path, step, done):
    def cancel(progress):
        if progress.step == step and progress.done >= done:
            raise CancelledError

    def files():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    chronovia.run(study, steps=[], out=tmp_path)
    before = files()
    with pytest.raises(CancelledError):
        chronovia.run(study, steps=[*STEPS, "report"], out=tmp_path, progress=cancel)
    assert files() == before


def test_a_windowed_program_has_no_stdout_or_stderr(study, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    assert chronovia.check(study)
    assert chronovia.run(study, steps=STEPS, out=tmp_path).stability is not None


def test_a_notebook_shows_a_bar_and_then_clears_it(study):
    shown = []

    class Client(nbclient.NotebookClient):
        def process_message(self, message, *rest):
            shown.append(message["content"].get("data", {}).get("text/html"))
            return super().process_message(message, *rest)

    cell = nbformat.v4.new_code_cell(f"import chronovia; chronovia.run({str(study)!r}, steps=[]);")
    Client(nbformat.v4.new_notebook(cells=[cell]), timeout=300).execute()
    bars = [html for html in shown if html is not None]
    assert "<progress></progress> Activation" in bars
    assert bars[-1] == ""
