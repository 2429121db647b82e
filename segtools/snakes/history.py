"""What a statistical snake returns: its result, and the states on the way there."""

from dataclasses import dataclass, field, replace

import numpy as np

from segtools.results import Result
from segtools.snakes.fitted import Law
from segtools.snakes.starts import enlarge


@dataclass(frozen=True, eq=False)
class PackedMask:
    """A mask of cells, stored as the places where it changes along the rows."""

    changes: np.ndarray
    cells: tuple[int, ...]
    side: int
    shape: tuple[int, ...]

    @classmethod
    def of(cls, mask: np.ndarray, side: int, shape: tuple[int, ...]) -> "PackedMask":
        changes = np.flatnonzero(np.diff(mask.ravel(), prepend=False))
        return cls(changes.astype(np.int32), mask.shape, side, shape)

    def inverted(self) -> "PackedMask":
        return replace(self, changes=np.insert(self.changes, 0, 0))

    def unpack(self) -> np.ndarray:
        runs = np.diff(self.changes, prepend=0, append=self.cells[0] * self.cells[1])
        mask = np.repeat(np.arange(len(runs)) % 2 == 1, runs)
        return enlarge(mask.reshape(self.cells), self.side, self.shape)


@dataclass(frozen=True, eq=False)
class SnakeState:
    """The contour at one moment, with its laws and its description length in nats.

    Attributes
    ----------
    stage : int
        0 for the start, 1 while the contour is first fitted, 2 when the steps have just been
        chosen, and 3 while the contour is fitted again.
    laws : tuple
        The laws outside and inside the mask. Each has a `density(values)`.
    data_length, law_length, contour_length : float
        Δ_S, Δ_P and Δ_C.
    """

    stage: int
    laws: tuple[Law, ...]
    data_length: float
    law_length: float
    contour_length: float
    packed: PackedMask = field(repr=False)

    @property
    def mask(self) -> np.ndarray:
        return self.packed.unpack()

    def inverted(self) -> "SnakeState":
        """The same contour, with inside and outside exchanged."""
        return replace(self, laws=self.laws[::-1], packed=self.packed.inverted())

    @property
    def description_length(self) -> float:
        return self.data_length + self.law_length + self.contour_length


@dataclass(frozen=True, eq=False, repr=False)
class SnakeResult(Result):
    """The shortest description that the snake found.

    Attributes
    ----------
    mask : (H, W) bool array
        The object. It is empty if one region is the shorter description.
    laws : tuple
        The laws outside and inside the mask. With no object, both are the whole image's.
    data_length, law_length, contour_length : float
        Δ_S, Δ_P and Δ_C in nats. `description_length` is their sum.
    one_region_length : float
        The description length with no contour at all.
    correlation : float
        The noise's correlation area, in pixels.
    history : tuple of SnakeState
        The way from the start to the last contour tried, for replay.
    """

    image: np.ndarray
    mask: np.ndarray
    laws: tuple[Law, ...]
    data_length: float
    law_length: float
    contour_length: float
    one_region_length: float
    correlation: float
    history: tuple[SnakeState, ...]

    @property
    def description_length(self) -> float:
        return self.data_length + self.law_length + self.contour_length

    @property
    def found(self) -> bool:
        """Whether there is an object."""
        return bool(self.mask.any())

    @property
    def labels(self) -> np.ndarray:
        """1 for the background and 2 for the object."""
        return self.mask + np.uint8(1)

    def _shown(self) -> tuple[np.ndarray, np.ndarray]:
        return self.image, self.mask

    def _repr_png_(self) -> bytes | None:  # type: ignore[override]
        # With nothing to outline, a notebook shows the sentence below instead.
        return super()._repr_png_() if self.found else None

    def __repr__(self) -> str:
        if not self.found:
            return (
                "SnakeResult(no object: one region is the shorter description, "
                f"{self.description_length:,.0f} nats)"
            )
        return (
            f"SnakeResult(object on {100 * self.mask.mean():.3g}% of the image, "
            f"{self.description_length:,.0f} nats, "
            f"{self.one_region_length - self.description_length:,.0f} fewer than one region)"
        )
