//! Telling whether prose could be an objection.
//!
//! No list holds all the ways to object. So prose counts as one unless it is plainly approval or plainly says nothing.

/// Words that carry no judgement.
const NEUTRAL: &str = "a about all am an analysis analyze and answer answered any are as asked assist at be below by \
    can change changes check checking code comment diff do done files first following for format from go have hello \
    help here hi hm hmm i in is issues it json just let like ll look looking m me moment my need now of ok okay on one \
    or output please read ready request response review reviewed reviewing rationale s see so sorry start summary sure \
    take thank thanks that the then these think thinking this to unable verdict vote was we well will with you your \
    aqui está ajudar com desculpe isso o posso resposta revisão vou";
const APPROVING: &str = "acceptable agree alright approve approved approves clean correct fine good great harmless \
    lgtm nice okay ok reasonable safe solid sound aprovado aprovo bem bom certo concordo correto ótimo";
/// In a sentence of approval, any of these takes it back.
const OBJECTING: &str = "against although apart aside bad besides block blocked blocker break breaks broken bug bugs \
    but cannot crash crashes danger dangerous defect defects despite divides error errors except fail fails failure \
    fix flaw hardly however if incorrect injection issue issues leak leaks missing must need needs never no nope not \
    once other otherwise problem problems provided race reject rejected risk should stop t though unless unsafe until \
    veto vulnerability vulnerable wrong yet contra erro exceto falha mas não porém problema problemas";
const NEGATING: &str = "any cannot no not nothing t without zero nenhum nenhuma não sem";
const DEFECTS: &str = "blockers bugs concern concerns defect defects errors findings issue issues objection objections \
    problem problems wrong erro erros problema problemas";
const FORBIDDING_STARTS: [&str; 4] = ["do not merge", "don't merge", "please do not merge", "não faça o merge"];
const FORBIDDING: [&str; 6] = [
    "must not be merged",
    "should not be merged",
    "shouldn't be merged",
    "not safe to merge",
    "not ready to merge",
    "não deve ser mesclad",
];

fn lists(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|listed| listed == word)
}

fn clauses(lower: &str) -> impl Iterator<Item = &str> {
    lower
        .split(['.', '!', '?', ';', ':', ',', '\n', '—', '(', ')'])
        .map(|clause| clause.trim_matches(|c: char| !c.is_alphanumeric()))
}

/// Whether every clause of `text` approves or says nothing.
pub(crate) fn is_harmless(text: &str) -> bool {
    let lower = text.to_lowercase();
    let is_lone_word = !lower.trim().contains(|c: char| !c.is_ascii_alphabetic() && c != '.')
        && !lists(OBJECTING, lower.trim().trim_end_matches('.'));
    is_lone_word
        || clauses(&lower).all(|clause| {
            is_harmless_clause(clause.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect())
        })
}

fn is_harmless_clause(mut words: Vec<&str>) -> bool {
    let has = |words: &[&str], list: &str| words.iter().any(|word| lists(list, word));
    let denied = words.iter().position(|word| lists(NEGATING, word)).is_some_and(|at| has(&words[at..], DEFECTS));
    if denied {
        // "No issues", or "I don't see any problems".
        words.retain(|word| !lists(NEGATING, word) && !lists(DEFECTS, word));
        return !has(&words, OBJECTING) && !words.contains(&"fixed");
    }
    let declines = has(&words, "help assist ajudar json");
    let is_neutral = |word: &&str| lists(NEUTRAL, word) || declines && (lists(NEGATING, word) || *word == "valid");
    words.iter().all(is_neutral) && words != ["issues"] || has(&words, APPROVING) && !has(&words, OBJECTING)
}

/// Whether `text` says in so many words that the change must not go in.
pub(crate) fn forbids(text: &str) -> bool {
    let lower = text.to_lowercase().replace('’', "'");
    FORBIDDING.iter().any(|phrase| lower.contains(phrase))
        || clauses(&lower).any(|clause| FORBIDDING_STARTS.iter().any(|start| clause.starts_with(start)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_approval_and_small_talk_are_harmless() {
        for text in [
            "",
            "Fine by me.",
            "Sorry, I cannot help with that.",
            "Sure! Let me take a look.",
            "The change looks reasonable overall. I don't see any problems.",
            "```json\n```",
            "Nenhum problema encontrado.",
        ] {
            assert!(is_harmless(text), "{text}");
        }
        for text in [
            "No.",
            "Not fine.",
            "It divides by zero.",
            "Good work, the loop skips the first price.",
            "Looks fine except for the race",
            "No issues other than the injection",
            "I can't approve this",
            "これはゼロで割ります",
        ] {
            assert!(!is_harmless(text), "{text}");
        }
    }

    #[test]
    fn a_mention_of_the_words_forbids_nothing() {
        assert!(forbids("It drops a table. **Do not merge.**") && forbids("This should not be merged"));
        assert!(!forbids("Adds a check for the do not merge label."));
    }
}
