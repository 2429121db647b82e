"""The checker. A lesson's checks lie beside its source, and are imported as if they lay here."""

from segtools.samples import bundled_folder

__path__ += sorted(str(folder) for folder in bundled_folder("notebooks").glob("source/[0-9]*"))
