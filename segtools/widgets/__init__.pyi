from .basics import DrawingExplorer as DrawingExplorer
from .basics import ThresholdExplorer as ThresholdExplorer
from .color import BackProjectionExplorer as BackProjectionExplorer
from .color import ColorComparisonExplorer as ColorComparisonExplorer
from .color import GaussianExplorer as GaussianExplorer
