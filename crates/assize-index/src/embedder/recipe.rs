//! Reads the settings in a model's configuration files that say how to turn a text into one vector.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::source::{ModelLocation, is_plain_path};

const SUPPORTED: &str = "choose a BERT model such as hf:sentence-transformers/all-MiniLM-L6-v2";

pub struct Recipe {
    pub shape: Shape,
    pub pooling: Pooling,
    pub max_tokens: usize,
    pub lower_case: bool,
}

#[derive(Deserialize)]
pub struct Shape {
    pub hidden_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    pub max_position_embeddings: usize,
    #[serde(default = "usual_epsilon")]
    pub layer_norm_eps: f32,
}

fn usual_epsilon() -> f32 {
    1e-12
}

#[derive(Clone, Copy)]
pub enum Pooling {
    Mean = 0,
    First = 1,
    Max = 2,
}

#[derive(Deserialize)]
struct Module {
    path: String,
    r#type: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TextSettings {
    max_seq_length: Option<usize>,
    do_lower_case: bool,
}

impl Recipe {
    pub fn read(source: &ModelLocation) -> Result<Self, String> {
        let shape = read_shape(source)?;
        let pooling = read_pooling(source)?;
        let text: TextSettings = source.optional_json("sentence_bert_config.json")?.unwrap_or_default();
        let stated = match text.max_seq_length {
            Some(limit) => Some(limit),
            None => source
                .optional_json::<Value>("tokenizer_config.json")?
                .and_then(|settings| usize::try_from(settings.get("model_max_length")?.as_u64()?).ok()),
        };
        let max_tokens = stated.unwrap_or(usize::MAX).min(shape.max_position_embeddings);
        Ok(Self { shape, pooling, max_tokens, lower_case: text.do_lower_case })
    }

    /// Formats the settings that affect the vectors but are not part of the weights or the tokenizer.
    pub fn summary(&self) -> String {
        let Shape { num_hidden_layers, num_attention_heads, layer_norm_eps, .. } = self.shape;
        let Self { pooling, max_tokens, lower_case, .. } = *self;
        format!(
            "{num_hidden_layers} {num_attention_heads} {layer_norm_eps} {} {max_tokens} {lower_case}",
            pooling as u8
        )
    }
}

fn read_shape(source: &ModelLocation) -> Result<Shape, String> {
    let config: Value = source.required_json("config.json")?;
    for (key, supported) in [("model_type", "bert"), ("hidden_act", "gelu"), ("position_embedding_type", "absolute")] {
        if let Some(found) = config.get(key).filter(|found| *found != supported) {
            return Err(format!("its {key} is {found}, and only \"{supported}\" is supported; {SUPPORTED}"));
        }
    }
    let shape: Shape = serde_json::from_value(config).map_err(|error| source.damaged("config.json", error))?;
    if shape.hidden_size == 0 || !shape.hidden_size.is_multiple_of(shape.num_attention_heads) {
        return Err(source.damaged("config.json", "hidden_size does not divide into num_attention_heads"));
    }
    Ok(shape)
}

fn read_pooling(source: &ModelLocation) -> Result<Pooling, String> {
    // sentence-transformers also defaults to mean pooling for a model that lists no modules.
    let mut pooling = Pooling::Mean;
    for module in source.optional_json::<Vec<Module>>("modules.json")?.unwrap_or_default() {
        match module.r#type.rsplit('.').next() {
            Some("Transformer") if module.path.is_empty() => {}
            Some("Normalize") => {}
            Some("Pooling") if is_plain_path(&module.path) => {
                pooling = pooling_mode(&source.required_json(&format!("{}/config.json", module.path))?)?;
            }
            _ => {
                return Err(format!(
                    "its module {:?} at {:?} is not supported; {SUPPORTED}",
                    module.r#type, module.path
                ));
            }
        }
    }
    Ok(pooling)
}

fn pooling_mode(config: &Map<String, Value>) -> Result<Pooling, String> {
    let switched_on =
        config.iter().filter(|(_, on)| **on == true).filter_map(|(key, _)| key.strip_prefix("pooling_mode_"));
    let modes: Vec<&str> = match config.get("pooling_mode").and_then(Value::as_str) {
        Some(mode) => vec![mode],
        None => switched_on.collect(),
    };
    match modes.as_slice() {
        // These modes differ by a factor, which scaling to unit length removes.
        ["mean" | "mean_tokens" | "mean_sqrt_len_tokens"] => Ok(Pooling::Mean),
        ["cls" | "cls_token"] => Ok(Pooling::First),
        ["max" | "max_tokens"] => Ok(Pooling::Max),
        _ => Err(format!("its pooling {modes:?} is not one of mean, cls and max; {SUPPORTED}")),
    }
}
