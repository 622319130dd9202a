//! The parts of a system prompt that every kind of conversation shares.

use assize_config::Limits;
use assize_core::Locale;

use crate::tools::Toolbox;

/// Returns the part of a system prompt that lists the tools and the limits. It is empty if there are no tools.
pub fn tool_instructions(toolbox: &Toolbox, limits: &Limits) -> String {
    if toolbox.specs().is_empty() {
        return String::new();
    }
    format!(
        include_str!("../prompts/tools.md"),
        manifest = toolbox.manifest(),
        rounds = limits.max_rounds,
        tokens = limits.max_cost_tokens,
        bytes = limits.max_read_bytes,
    )
}

/// Returns the instruction that sets the language of the model's prose.
pub fn language_instruction(locale: Locale) -> &'static str {
    match locale {
        Locale::English => "",
        Locale::Portuguese => {
            "\nWrite all prose in Brazilian Portuguese. Keys, fixed values and quoted code stay as they are.\n"
        }
    }
}
