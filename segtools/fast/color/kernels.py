"""Loops over a flat run of R, G, B values, written so that numba can vectorize them.

They spell out min, max and exp, since a call in the loop would prevent that.
"""

import math
from typing import Any

import numpy as np

from segtools.fast.compiling import kernel

LARGEST_POWER = 125  # scores below 2^−125 become 0, as float32 is slow with smaller numbers
# 2^−x = Σ (−x log 2)^k / k!. For |x| ≤ ½, seven terms reach the precision of float32.
C0, C1, C2, C3, C4, C5, C6 = (np.float32((-math.log(2)) ** k / math.factorial(k)) for k in range(7))


@kernel(inline="always")
def _chromaticity(pixels: np.ndarray, index: int, scale: Any) -> tuple[Any, Any, bool]:
    """scale · r, scale · g, and whether the pixel is lit. Negative values and NaN are no light."""
    zero = scale - scale  # adding it gives each value the float type of `scale`
    red, green, blue = pixels[3 * index], pixels[3 * index + 1], pixels[3 * index + 2]
    red = zero + red if red > 0 else zero
    green = zero + green if green > 0 else zero
    blue = zero + blue if blue > 0 else zero
    intensity = red + green + blue
    factor = scale / intensity if intensity > 0 else zero
    return red * factor, green * factor, intensity > 0


@kernel(fastmath={"reassoc", "contract", "nsz"})
def sum_moments(pixels: np.ndarray, roi: np.ndarray, one: Any) -> tuple[float, ...]:
    """Σ1, Σr, Σg, Σr², Σg² and Σrg over the lit pixels of the ROI."""
    count = sum_r = sum_g = sum_rr = sum_gg = sum_rg = 0.0
    for index in range(len(roi)):
        r, g, lit = _chromaticity(pixels, index, one)
        weight = np.float64(lit & roi[index])
        r, g = weight * r, weight * g
        count += weight
        sum_r += r
        sum_g += g
        sum_rr += r * r
        sum_gg += g * g
        sum_rg += r * g
    return count, sum_r, sum_g, sum_rr, sum_gg, sum_rg


@kernel(fastmath={"contract"})
def write_scores(pixels: np.ndarray, one: Any, terms: tuple, out: np.ndarray) -> None:
    """2^−(u² + v²), where u and v measure how far a pixel lies from the mean."""
    mean_r, mean_g, slope, gain_r, gain_g = terms
    for index in range(len(out)):
        r, g, lit = _chromaticity(pixels, index, one)
        off_r, off_g = np.float32(r) - mean_r, np.float32(g) - mean_g
        u, v = gain_r * off_r, gain_g * (off_g - slope * off_r)
        power = u * u + v * v
        power = power if lit & (power < np.float32(LARGEST_POWER)) else np.float32(127)
        whole = np.int32(power + np.float32(0.5))
        x = power - np.float32(whole)
        series = C0 + x * (C1 + x * (C2 + x * (C3 + x * (C4 + x * (C5 + x * C6)))))
        # 2^−whole is the float whose exponent bits hold 127 − whole. With 0 there, it is zero.
        out[index] = series * np.int32((127 - whole) << 23).view(np.float32)


@kernel()
def write_bins(pixels: np.ndarray, scale: Any, last: Any, bins: int, out: np.ndarray) -> None:
    """r_bin · bins + g_bin for each pixel. Black goes to an extra bin, number bins²."""
    for index in range(len(out)):
        r, g, lit = _chromaticity(pixels, index, scale)
        number = np.int32(r if r < last else last) * bins + np.int32(g if g < last else last)
        out[index] = np.uint32(number) if lit else np.uint32(bins * bins)


@kernel()
def count_bins(numbers: np.ndarray, chosen: np.ndarray, counts: np.ndarray) -> None:
    for index in range(len(numbers)):
        if chosen[index]:
            counts[numbers[index]] += 1


@kernel()
def look_up(table: np.ndarray, numbers: np.ndarray, out: np.ndarray) -> None:
    for index in range(len(out)):
        out[index] = table[numbers[index]]
