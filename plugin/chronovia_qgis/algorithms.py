"""The Processing algorithms. Each hands its form to chronovia, and passes on what it says."""

from __future__ import annotations

import shutil
import tempfile
import time
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsApplication,
    QgsProcessingAlgorithm,
    QgsProcessingException,
    QgsProcessingOutputFile,
    QgsProcessingOutputHtml,
    QgsProcessingOutputVectorLayer,
    QgsProcessingParameterFile,
    QgsProcessingParameterFolderDestination,
    QgsProcessingUtils,
)
from qgis.PyQt.QtCore import QThread
from qgis.PyQt.QtWidgets import QMessageBox
from qgis.utils import iface

from . import form, layers, program
from .conversation import converse

Values = dict[str, Any]


def _agrees(question: str) -> bool:
    """Ask the user. Where there is no window to ask in, the answer is no."""
    if iface is None or QThread.currentThread() != QgsApplication.instance().thread():
        return False
    window = QgsApplication.activeWindow()
    return bool(
        QMessageBox.question(window, "chronovia", question) == QMessageBox.StandardButton.Yes
    )


class _Algorithm(QgsProcessingAlgorithm):
    """What QGIS asks of every algorithm."""

    identifier: str
    title: str
    purpose: str

    def createInstance(self) -> _Algorithm:
        return type(self)()

    def name(self) -> str:
        return self.identifier

    def displayName(self) -> str:
        return self.title

    def shortHelpString(self) -> str:
        return self.purpose


class Install(_Algorithm):
    """Installs without asking, since to run it is to agree."""

    identifier, title = "install", "Install or repair chronovia"
    purpose = (
        "Installs chronovia afresh, in a folder of its own. This needs the internet and "
        "about 1 GB of disk space. Nothing of QGIS's is changed."
    )

    def initAlgorithm(self, config: Any = None) -> None:
        self.addOutput(QgsProcessingOutputFile("PYTHON", "The private Python"))

    def processAlgorithm(self, values: Values, context: Any, feedback: Any) -> Values:
        return {"PYTHON": program.install(feedback)[0]}


class _Command(_Algorithm):
    """An algorithm that needs chronovia. QGIS prepares it in the window's thread."""

    def prepareAlgorithm(self, values: Values, context: Any, feedback: Any) -> bool:
        self.command = program.find()
        if self.command is None and not _agrees(
            "chronovia needs to be installed, once. This downloads about 250 MB and takes a few "
            f"minutes. Nothing of QGIS's is changed: it all goes into\n\n{program.home()}\n\n"
            "Install it now?"
        ):
            raise QgsProcessingException(
                f"chronovia is not installed. Run '{Install.title}' (chronovia:install) first."
            )
        return True

    def chronovia(self, arguments: list[str], names: dict[str, str], feedback: Any) -> Values:
        """Run chronovia, installing it first if need be, and give its last event."""
        return converse([*(self.command or program.install(feedback)), *arguments], names, feedback)

    def add_form(self) -> None:
        """Add the fields that describe a study."""
        for parameter in form.parameters():
            self.addParameter(parameter)


class Check(_Command):
    """``chronovia check``."""

    identifier, title = "check", "Check roads and sites"
    purpose = "Says what chronovia understands of your layers, and lists every problem."

    def shortHelpString(self) -> str:
        return f"<p>{self.purpose}</p>{form.help_text()}"

    def initAlgorithm(self, config: Any = None) -> None:
        self.add_form()

    def processAlgorithm(self, values: Values, context: Any, feedback: Any) -> Values:
        with tempfile.TemporaryDirectory() as folder:
            arguments, names = form.read(self, values, Path(folder), context, feedback)
            self.chronovia(["check", *arguments], names, feedback)
        return {}


class _Run(_Command):
    """``chronovia run``, whose results are added to the project."""

    def add_outputs(self) -> None:
        """Add the results folder, and what a later step of a model can take from it."""
        self.addParameter(QgsProcessingParameterFolderDestination("OUTPUT", "Results folder"))
        self.addOutput(QgsProcessingOutputVectorLayer("DATES", "Dates of the roads"))
        self.addOutput(QgsProcessingOutputHtml("REPORT", "chronovia's report"))
        self.addOutput(QgsProcessingOutputFile("STUDY", "Study file"))

    def prepareAlgorithm(self, values: Values, context: Any, feedback: Any) -> bool:
        super().prepareAlgorithm(values, context, feedback)
        self.folder = Path(self.parameterAsFileOutput(values, "OUTPUT", context)).absolute()
        if earlier := layers.showing(self.folder / "results.gpkg", context.project()):
            held = "The project shows earlier results from this folder."
            if not _agrees(f"{held} Remove their layers, and replace them?"):
                raise QgsProcessingException(f"{held} Remove their layers, or choose a new folder.")
            context.project().removeMapLayers(earlier)
        return True

    def run_into_folder(self, arguments: list[str], names: dict[str, str], feedback: Any) -> Values:
        """Run a study, and give the event that lists its files."""
        return self.chronovia(["run", *arguments, f"--out={self.folder}"], names, feedback)

    def outputs(self, done: Values, context: Any, feedback: Any) -> Values:
        """Queue the layers for the project, and name the files."""
        is_temporary = Path(QgsProcessingUtils.tempFolder()) in self.folder.parents
        group = f"chronovia: {time.strftime('%H:%M:%S') if is_temporary else self.folder.name}"
        sources = layers.add_results(Path(done["layers"]), group, context)
        if is_temporary:
            feedback.pushWarning(
                "These results are temporary, and go when QGIS closes. To keep them, choose a "
                "results folder and run again."
            )
        found = {"DATES": sources.get("dates"), "REPORT": done["report"], "STUDY": done["study"]}
        return {"OUTPUT": str(self.folder), **{key: file for key, file in found.items() if file}}


class DateRoads(_Run):
    """A run on the project's layers."""

    identifier, title = "date_roads", "Date roads"
    purpose = "Gives every stretch of road a likely year and a range, and writes a report."

    def shortHelpString(self) -> str:
        return f"<p>{self.purpose}</p>{form.help_text()}"

    def initAlgorithm(self, config: Any = None) -> None:
        self.add_form()
        self.add_outputs()

    def processAlgorithm(self, values: Values, context: Any, feedback: Any) -> Values:
        # Each run has its own copies, so a failed one leaves an earlier study's inputs whole.
        copies = self.folder / time.strftime("layers-%Y-%m-%d-%H%M%S")
        try:
            copies.mkdir(parents=True)
        except OSError as error:
            raise QgsProcessingException(
                f"{self.folder}: Cannot write here ({error.strerror}). Choose another folder."
            ) from None
        try:
            done = self.run_into_folder(
                *form.read(self, values, copies, context, feedback), feedback
            )
        except BaseException:
            shutil.rmtree(copies, ignore_errors=True)
            raise
        return self.outputs(done, context, feedback)


class RunStudy(_Run):
    """A run on a study file."""

    identifier, title = "run_study", "Run a study file"
    purpose = (
        "Runs a study file. Every results folder holds a study.toml that repeats its run. A study "
        "file can also name what the form cannot, such as waterways or a scanned map."
    )

    def initAlgorithm(self, config: Any = None) -> None:
        self.addParameter(QgsProcessingParameterFile("FILE", "Study file", extension="toml"))
        self.add_outputs()

    def processAlgorithm(self, values: Values, context: Any, feedback: Any) -> Values:
        file = Path(self.parameterAsFile(values, "FILE", context)).absolute()
        return self.outputs(self.run_into_folder([str(file)], {}, feedback), context, feedback)
