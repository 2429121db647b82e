"""NIfTI files, through nibabel. Their axes (i, j, k) are our (column, row, plane)."""

from typing import Any, BinaryIO

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from segtools.files.geometry import METERS, Geometry, conversion, unit_named
from segtools.files.opening import REASONS, pick
from segtools.inputs import Refusal, check_size

_OFFSETS, _ROWS = ([f"{field}_{axis}" for axis in "xyz"] for field in ("qoffset", "srow"))
# Programs disagree on which of the two transforms counts, so both are copied as they are.
_PLACE = ["qform_code", "sform_code", "quatern_b", "quatern_c", "quatern_d", *_OFFSETS, *_ROWS]
_UNITS = {"m": "meter", "mm": "mm", "cm": "mm", "inch": "mm"}  # smaller ones become "micron"


def open_nifti(file: BinaryIO) -> Any:
    """The nibabel image, of which only the header has been read."""
    kind = _version(is_second=file.read(8)[4:] == b"n+2\0")
    file.seek(0)
    # A memory map would keep the file open, and change if the file did.
    return kind.from_file_map(kind.make_file_map({"image": file}), mmap=False)


def stated_header(file: BinaryIO) -> Any:
    """The header as it is written. In opening an image, nibabel mends a missing size to 1."""
    kind = open_nifti(file).header_class
    file.seek(0)
    return kind.from_fileobj(file, check=False)


def read_nifti(image: Any, time: int | None = None) -> np.ndarray:
    """`(Z, H, W, C)`. With no `time`, a series comes as channels."""
    shape = (*image.shape, 1, 1)[:3]
    pick(time or 0, (*image.shape, 1, 1, 1)[3], "time point")
    is_part = time is not None and image.ndim > 3
    check_size((*shape, *image.shape[3 + is_part :]), ndim=3)
    values = np.asarray(image.dataobj[:, :, :, time] if is_part else image.dataobj)
    while image.file_map["image"].fileobj.read(2**24):  # gzip checks its sum only at the end
        pass
    if values.dtype.names:  # RGB
        values = structured_to_unstructured(values)
    if values.dtype.kind == "c":
        raise Refusal(REASONS["complex"])
    return values.reshape(*shape, -1).transpose(2, 1, 0, 3)


def read_nifti_labels(file: BinaryIO) -> np.ndarray:
    """A writer may spread a few labels over an integer type, which leaves each half a step off."""
    image = open_nifti(file)
    values, step = read_nifti(image), abs(image.dataobj.slope)
    is_rescaled = step < 0.5 and np.allclose(values, np.rint(values), rtol=1e-6, atol=0.6 * step)
    return np.rint(values) if is_rescaled else values


def nifti_geometry(header: Any) -> Geometry:
    shape, unit = header.get_data_shape(), unit_named(header.get_xyzt_units()[0])
    scanner = {name: header[name].tolist() for name in _PLACE}
    scanner |= {"pixdim": header["pixdim"][:4].tolist(), "unit": unit}
    # The header holds float32, in which 0.7 is 0.699999988.
    width, height, depth = (abs(float(str(size))) for size in header["pixdim"][1:4])
    shape = (*shape, 1)[: max(2, len(shape[:3]))][::-1]
    if not (width and height):
        return Geometry(shape, scanner=scanner)
    return Geometry(shape, (height, width), depth if shape[2:] else None, unit, scanner=scanner)


def nifti_header(geometry: Geometry, shape: tuple[int, ...]) -> Any:
    """A header for labels of `shape`, with the source's orientation and origin."""
    header = _version(is_second=max(shape) >= 2**15).header_class()
    header.set_data_shape(shape[::-1])
    sizes, unit = geometry.voxel_size
    unit = geometry.unit if len(shape) == 2 else unit
    if not (unit or geometry.depth or geometry.scanner):  # no true size, so take what ITK does
        across, down, per = geometry.resolution or (10, 10, 3)
        millimeters = 25.4 if per == 2 else 10
        sizes = 1.0, millimeters / down, millimeters / across
    written = _UNITS.get(unit, "micron") if unit in METERS else "unknown"
    zooms = np.multiply(sizes[::-1], conversion(unit, unit_named(written)))
    header.set_xyzt_units(written)
    if not (scanner := geometry.scanner):
        # ITK lays a picture's columns to the left and its rows to the back. NIfTI counts the
        # other way along both.
        header.set_qform(np.diag([*zooms * (-1, -1, 1), 1]), "aligned")
        header.set_sform(header.get_qform(), "aligned")
        return header
    for name in _PLACE:
        header[name] = scanner[name]
    handedness, *old = (each or 1 for each in scanner["pixdim"])
    origin = conversion(scanner["unit"], unit_named(written))
    header["pixdim"][:4] = handedness, *zooms
    for offset, row in zip(_OFFSETS, _ROWS, strict=True):
        header[offset] = scanner[offset] * origin
        header[row] = np.multiply(scanner[row], [*zooms / np.abs(old), origin])
    return header


def nifti_bytes(labels: np.ndarray, geometry: Geometry) -> bytes:
    header = nifti_header(geometry, labels.shape)
    header.set_intent("label")
    kind = _version(is_second=header["sizeof_hdr"] > 348)
    return kind(labels.T, None, header, dtype=labels.dtype).to_bytes()


def _version(is_second: bool) -> Any:
    import nibabel  # it takes a fifth of a second, which a photo need not wait for

    return nibabel.Nifti2Image if is_second else nibabel.Nifti1Image
