//! The encoder's row-wise operations. They work in place, in loops that the compiler vectorises.
//!
//! candle's own versions call the C library once for each element. Everything here is inlined into `pulp`'s dispatch,
//! which compiles it for each instruction set and picks the widest one that the processor supports.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use candle_core::{CpuStorage, InplaceOp1, Layout, Result, Tensor, bail};

const LANES: usize = 16;

/// An operation over the last dimension of a tensor.
pub enum Kernel<'a> {
    Add(&'a [f32]),
    Gelu,
    Softmax { scale: f32 },
    LayerNorm { weight: &'a [f32], bias: &'a [f32], epsilon: f32 },
}

impl Kernel<'_> {
    /// Overwrites `tensor`, which must not share its storage with another tensor.
    pub fn apply(&self, tensor: Tensor) -> Result<Tensor> {
        tensor.inplace_op1(self)?;
        Ok(tensor)
    }

    #[inline(always)]
    fn on_row(&self, row: &mut [f32]) {
        match *self {
            Self::Add(bias) => {
                for (value, bias) in row.iter_mut().zip(bias) {
                    *value += bias;
                }
            }
            Self::Gelu => {
                for value in row {
                    *value = gelu(*value);
                }
            }
            Self::Softmax { scale } => softmax(row, scale),
            Self::LayerNorm { weight, bias, epsilon } => layer_norm(row, weight, bias, epsilon),
        }
    }
}

impl InplaceOp1 for Kernel<'_> {
    fn name(&self) -> &'static str {
        "row kernel"
    }

    fn cpu_fwd(&self, storage: &mut CpuStorage, layout: &Layout) -> Result<()> {
        let (CpuStorage::F32(values), Some((start, end)), Some(&width @ 1..)) =
            (storage, layout.contiguous_offsets(), layout.dims().last())
        else {
            bail!("a row kernel needs contiguous rows of f32");
        };
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for row in values[start..end].chunks_exact_mut(width) {
                    self.on_row(row);
                }
            },
        );
        Ok(())
    }
}

#[inline(always)]
fn softmax(row: &mut [f32], scale: f32) {
    let larger = |left: f32, right: f32| if left > right { left } else { right };
    let peak = reduce(row, f32::NEG_INFINITY, |value| value, larger);
    for value in row.iter_mut() {
        *value = exp_of_negative((*value - peak) * scale);
    }
    let share = sum(row, |value| value).recip();
    for value in row {
        *value *= share;
    }
}

#[inline(always)]
fn layer_norm(row: &mut [f32], weight: &[f32], bias: &[f32], epsilon: f32) {
    let count = row.len() as f32;
    let mean = sum(row, |value| value) / count;
    let variance = sum(row, |value| (value - mean) * (value - mean)) / count;
    let scale = (variance + epsilon).sqrt().recip();
    for ((value, weight), bias) in row.iter_mut().zip(weight).zip(bias) {
        *value = (*value - mean) * scale * weight + bias;
    }
}

#[inline(always)]
fn sum(row: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    reduce(row, 0.0, term, |left, right| left + right)
}

/// Folds a row in independent lanes, since the compiler may not reorder a fold over floats by itself.
#[inline(always)]
fn reduce(row: &[f32], neutral: f32, term: impl Fn(f32) -> f32, combine: impl Fn(f32, f32) -> f32) -> f32 {
    let (blocks, rest) = row.as_chunks::<LANES>();
    let mut lanes = [neutral; LANES];
    for block in blocks {
        for (lane, value) in lanes.iter_mut().zip(block) {
            *lane = combine(*lane, term(*value));
        }
    }
    lanes.into_iter().chain(rest.iter().map(|value| term(*value))).fold(neutral, combine)
}

/// Computes the exact GELU, approximating erfc with Abramowitz and Stegun's formula 7.1.26.
#[inline(always)]
fn gelu(x: f32) -> f32 {
    let z = x.abs() * FRAC_1_SQRT_2;
    let t = (1.0 + 0.327_591_1 * z).recip();
    let series = t * (0.254_829_6 + t * (-0.284_496_72 + t * (1.421_413_8 + t * (-1.453_152_1 + t * 1.061_405_4))));
    let tail = 0.5 * series * exp_of_negative(-z * z);
    x * if x < 0.0 { tail } else { 1.0 - tail }
}

/// Computes `e^x` for `x <= 0`, as a power of two times a Taylor series of the remainder.
#[inline(always)]
fn exp_of_negative(x: f32) -> f32 {
    // Smaller results are negligible, and their products would be subnormal, which is slow.
    const FLOOR: f32 = -40.0;
    // Adding this constant rounds a number to an integer, and leaves that integer in the low bits.
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    let x = if x < FLOOR { FLOOR } else { x };
    let rounded = x * LOG2_E + ROUNDER;
    let r = x - (rounded - ROUNDER) * LN_2;
    let series =
        1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0))))));
    series * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

#[cfg(test)]
mod tests {
    use candle_core::{D, Device};

    use super::*;

    /// Rows whose width is no multiple of the lane count, with values from -12 to 12.
    fn rows() -> Result<Tensor> {
        Tensor::arange(0f32, 37.0 * 50.0, &Device::Cpu)?.sin()?.affine(12.0, 0.0)?.reshape((50, 37))
    }

    fn assert_matches(kernel: &Kernel, expected: &Tensor) -> Result<()> {
        let gap: f32 = kernel.apply(rows()?)?.sub(expected)?.abs()?.max_all()?.to_scalar()?;
        assert!(gap < 5e-6, "off by {gap}");
        Ok(())
    }

    #[test]
    fn gelu_matches_candle() -> Result<()> {
        assert_matches(&Kernel::Gelu, &rows()?.gelu_erf()?)
    }

    #[test]
    fn softmax_matches_its_definition() -> Result<()> {
        let powers = rows()?.affine(2.0, 0.0)?.exp()?;
        assert_matches(&Kernel::Softmax { scale: 2.0 }, &powers.broadcast_div(&powers.sum_keepdim(D::Minus1)?)?)
    }

    #[test]
    fn layer_norm_matches_its_definition() -> Result<()> {
        let centred = rows()?.broadcast_sub(&rows()?.mean_keepdim(1)?)?;
        let expected = centred.broadcast_div(&centred.sqr()?.mean_keepdim(1)?.sqrt()?)?.affine(2.0, 0.5)?;
        assert_matches(&Kernel::LayerNorm { weight: &[2.0; 37], bias: &[0.5; 37], epsilon: 0.0 }, &expected)
    }
}
