"""Reads a file through a plug-in: a function that takes its path, and gives its rows or None."""

from workbench.core.machine import plugins
from workbench.logs import limits
from workbench.logs.formats.reader import DataFile, Reader, RowTable


def _recognises(file: DataFile) -> bool:
    for name in plugins.installed("readers") if file.path.is_file() and not file.plugged_in else ():
        read = plugins.load("readers", name)
        try:
            rows = read(file.path)
            listed = [{str(key): each for key, each in row.items()} for row in limits.gathered(rows or (), file.path)]
        except Exception as error:  # noqa: BLE001 - another package's code may raise anything
            raise plugins.broken("readers", name, error) from None
        if listed:
            file.plugged_in = RowTable(list(enumerate(listed, start=1)), f"Read by the plug-in {name}. ")
            break
    return file.plugged_in is not None


READER = Reader("a plug-in", _recognises, lambda file: file.plugged_in or RowTable([]))
