from .metrics import dice as dice
from .metrics import iou as iou
