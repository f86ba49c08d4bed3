import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import pytest

from chronovia.basics.errors import InputError
from chronovia.datasets import example
from chronovia.study.settings import read_study


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    servers = []

    def start(folder):
        requests = []

        class Handler(SimpleHTTPRequestHandler):
            def log_request(self, *_):
                requests.append(self.path)

        server = HTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        servers.append(server)
        url = f"http://127.0.0.1:{server.server_port}"
        return SimpleNamespace(url=url, requests=requests, folder=folder, server=server)

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def mirror(tmp_path, serve, monkeypatch):
    """A server with stand-ins for the files."""
    (folder := tmp_path / "served").mkdir()
    for name in example.SHA256:
        (folder / name).write_bytes(name.encode())
        monkeypatch.setitem(example.SHA256, name, hashlib.sha256(name.encode()).hexdigest())
    return serve(folder)


def test_the_published_files_match_the_pinned_checksums_and_study(tmp_path, serve, shared):
    source = shared / "data" / "tunisia"
    file = example.fetch_tunisia(tmp_path, serve(source).url)
    reference = tmp_path / "reference.toml"
    reference.write_bytes((source / "study.toml").read_bytes() + b'[time]\nearliest = "146 BC"')
    assert read_study(file).model_copy(update={"title": None}) == read_study(reference)
    assert "10.5281/zenodo.11234840" in file.read_text("utf-8")
    for name in example.SHA256:
        assert (tmp_path / name).read_bytes() == (source / name).read_bytes()


def test_files_are_fetched_once(tmp_path, mirror):
    for _ in range(2):
        example.fetch_tunisia(tmp_path / "out", mirror.url)
    assert mirror.requests == [f"/{name}" for name in example.SHA256]


def test_offline_it_says_what_to_put_where_and_then_accepts_it(tmp_path, mirror):
    mirror.server.RequestHandlerClass = lambda *_: None  # hangs up without an answer
    with pytest.raises(InputError, match="no connection") as caught:
        example.fetch_tunisia(tmp_path / "out", mirror.url)
    for name, problem in zip(example.SHA256, caught.value.problems, strict=True):
        assert problem.file == tmp_path / "out" / name
        assert f"{mirror.url}/{name}" in problem.fix
        problem.file.write_bytes(name.encode())
    assert example.fetch_tunisia(tmp_path / "out", mirror.url).is_file()


def test_a_wrong_download_is_not_kept(tmp_path, mirror):
    (mirror.folder / "city_database.xls").write_bytes(b"other")
    with pytest.raises(InputError, match="wrong checksum"):
        example.fetch_tunisia(tmp_path / "out", mirror.url)
    assert [file.name for file in (tmp_path / "out").iterdir()] == ["study.toml"]


def test_a_missing_download_is_named(tmp_path, mirror):
    (mirror.folder / "roads_35.png").unlink()
    with pytest.raises(InputError, match=r"roads_35\.png: .* answered 404"):
        example.fetch_tunisia(tmp_path / "out", mirror.url)


@pytest.mark.parametrize("name", ["study.toml", "city_database.xls"])
def test_a_changed_file_is_not_replaced(tmp_path, mirror, name):
    (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(InputError, match=name):
        example.fetch_tunisia(tmp_path, mirror.url)
    assert (tmp_path / name).read_bytes() == b"mine"
