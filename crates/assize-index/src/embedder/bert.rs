//! The BERT encoder, for one unpadded sequence at a time.

use candle_core::safetensors::SliceSafetensors;
use candle_core::{DType, Device, Result, Tensor, bail};

use super::kernels::Kernel;
use super::recipe::Shape;

pub struct Bert {
    words: Tensor,
    /// The position embeddings, plus the embedding of the first segment. A single text has no other segment.
    positions: Tensor,
    norm: Norm,
    layers: Vec<Layer>,
}

impl Bert {
    pub fn load(safetensors: &[u8], shape: &Shape) -> Result<Self> {
        let file = SliceSafetensors::new(safetensors)?;
        let prefix = if file.get("bert.embeddings.word_embeddings.weight").is_ok() { "bert." } else { "" };
        let weights = Weights { file, prefix, shape };
        let segment = weights.tensor("embeddings.token_type_embeddings.weight")?.get(0)?;
        Ok(Self {
            words: weights.tensor("embeddings.word_embeddings.weight")?,
            positions: weights.tensor("embeddings.position_embeddings.weight")?.broadcast_add(&segment)?,
            norm: weights.norm("embeddings.LayerNorm")?,
            layers: (0..shape.num_hidden_layers).map(|number| weights.layer(number)).collect::<Result<_>>()?,
        })
    }

    /// Returns the last hidden state, which has one row for each token.
    pub fn forward(&self, tokens: &[u32]) -> Result<Tensor> {
        let words = self.words.index_select(&Tensor::new(tokens, &Device::Cpu)?, 0)?;
        let states = self.norm.of_sum(&words, &self.positions.narrow(0, 0, tokens.len())?)?;
        self.layers.iter().try_fold(states, |states, layer| layer.forward(&states))
    }
}

struct Layer {
    heads: usize,
    query: Linear,
    key: Linear,
    value: Linear,
    merge: Linear,
    attention_norm: Norm,
    expand: Linear,
    contract: Linear,
    output_norm: Norm,
}

impl Layer {
    fn forward(&self, states: &Tensor) -> Result<Tensor> {
        let states = self.attention_norm.of_sum(&self.attend(states)?, states)?;
        let expanded = Kernel::Gelu.apply(self.expand.forward(&states)?)?;
        self.output_norm.of_sum(&self.contract.forward(&expanded)?, &states)
    }

    fn attend(&self, states: &Tensor) -> Result<Tensor> {
        let (tokens, width) = states.dims2()?;
        let head_width = width / self.heads;
        let by_head =
            |linear: &Linear| linear.forward(states)?.reshape((tokens, self.heads, head_width))?.transpose(0, 1);
        let scores = by_head(&self.query)?.matmul(&by_head(&self.key)?.t()?.contiguous()?)?;
        let attention = Kernel::Softmax { scale: (head_width as f32).sqrt().recip() }.apply(scores)?;
        let context = attention.matmul(&by_head(&self.value)?)?;
        self.merge.forward(&context.transpose(0, 1)?.reshape((tokens, width))?)
    }
}

struct Linear {
    /// The transpose of the stored matrix, with one row for each input. This layout multiplies faster.
    weight: Tensor,
    bias: Vec<f32>,
}

impl Linear {
    fn forward(&self, input: &Tensor) -> Result<Tensor> {
        Kernel::Add(&self.bias).apply(input.matmul(&self.weight)?)
    }
}

struct Norm {
    weight: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl Norm {
    fn of_sum(&self, left: &Tensor, right: &Tensor) -> Result<Tensor> {
        Kernel::LayerNorm { weight: &self.weight, bias: &self.bias, epsilon: self.epsilon }.apply(left.add(right)?)
    }
}

struct Weights<'a> {
    file: SliceSafetensors<'a>,
    prefix: &'a str,
    shape: &'a Shape,
}

impl Weights<'_> {
    fn tensor(&self, name: &str) -> Result<Tensor> {
        let tensor = self.file.load(&format!("{}{name}", self.prefix), &Device::Cpu)?;
        if tensor.elem_count() == 0 {
            bail!("{name} is empty");
        }
        tensor.to_dtype(DType::F32)
    }

    fn vector(&self, name: &str, length: usize) -> Result<Vec<f32>> {
        let vector = self.tensor(name)?.to_vec1()?;
        if vector.len() != length {
            bail!("{name} has {} values, not {length}", vector.len());
        }
        Ok(vector)
    }

    fn linear(&self, name: &str) -> Result<Linear> {
        let weight = self.tensor(&format!("{name}.weight"))?.t()?.contiguous()?;
        Ok(Linear { bias: self.vector(&format!("{name}.bias"), weight.dims2()?.1)?, weight })
    }

    fn norm(&self, name: &str) -> Result<Norm> {
        let vector = |part| self.vector(&format!("{name}.{part}"), self.shape.hidden_size);
        Ok(Norm { weight: vector("weight")?, bias: vector("bias")?, epsilon: self.shape.layer_norm_eps })
    }

    fn layer(&self, number: usize) -> Result<Layer> {
        let linear = |name| self.linear(&format!("encoder.layer.{number}.{name}"));
        let norm = |name| self.norm(&format!("encoder.layer.{number}.{name}"));
        Ok(Layer {
            heads: self.shape.num_attention_heads,
            query: linear("attention.self.query")?,
            key: linear("attention.self.key")?,
            value: linear("attention.self.value")?,
            merge: linear("attention.output.dense")?,
            attention_norm: norm("attention.output.LayerNorm")?,
            expand: linear("intermediate.dense")?,
            contract: linear("output.dense")?,
            output_norm: norm("output.LayerNorm")?,
        })
    }
}
