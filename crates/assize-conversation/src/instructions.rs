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

const DATE_LEAD: &str = "\nThe change is from ";

/// Tells the model the `day` of the change, which is written as `2025-03-09`.
pub fn date_instruction(day: &str) -> String {
    format!("{DATE_LEAD}{day}. Versions and dates later than those you know may be real.\n")
}

/// Returns a system prompt without the day of the month, so that a push on another day leaves the answers for the
/// untouched batches in the cache.
pub(crate) fn without_day(system: &str) -> String {
    let Some((before, date)) = system.rsplit_once(DATE_LEAD) else { return system.to_owned() };
    match (date.get(.."2025-03".len()), date.get("2025-03-09".len()..)) {
        (Some(month), Some(after)) => [before, DATE_LEAD, month, after].concat(),
        _ => system.to_owned(),
    }
}
