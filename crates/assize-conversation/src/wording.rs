//! Decides whether a model's prose could be an objection.
//!
//! No list can cover every way to object. So these lists hold only the few words in which a reply can talk about the
//! change as a whole. Any other word says something about the code, and a reply with one is never harmless.

/// Words that approve, or carry no judgement.
const PLAIN: &str = "a about acceptable agree all am an and answer any approve approved are at be by can change \
    changes clean code comment correct detect diff do don everything find fine found good great have hello help here \
    hi hm hmm i in is it json just let lgtm like ll look looks m me must my n nice none now obvious of ok okay on \
    overall patch please pr ready reasonable review reviewed s safe see seem seems should shouldn significant so \
    solid sorry sound sure take thank thanks that the there think this to valid verdict very vote was we well will \
    with won would you your aprovado bem bom certo com desculpe deve encontrado encontrei esta está faça isso isto \
    mudança o posso ser tudo";
const NEGATIONS: &str = "cannot no not nothing t unable without nenhum nenhuma não sem";
/// What a harmless reply may deny: "no issues", "I cannot help".
const DENIABLE: &str = "assist bugs concerns defects help issue issues json problem problems ajudar problema problemas";
/// These forbid the change when they are negated.
const ACCEPTING: &str = "approve approved go merge merged aprovo mesclada mesclado";
/// These forbid the change by themselves.
const REJECTING: &str = "reject rejected rejecting rejeitado reprovado";
/// These forbid the change when "changes" is next to them.
const REQUESTING: &str = "needs request requested requesting";
/// These uphold a finding.
const UPHOLDING: &str = "confirm confirmed finding real stands";
const OBJECTING_SIGNS: [char; 7] = ['❌', '✗', '✘', '👎', '⛔', '🚫', '🛑'];

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

fn count_in(list: &str, words: &[&str]) -> usize {
    words.iter().filter(|word| is_in(list, word)).count()
}

fn are_all_in(lists: &[&str], words: &[&str]) -> bool {
    words.iter().all(|word| lists.iter().any(|list| is_in(list, word)))
}

/// Splits lower-case text into clauses, and each clause into words.
fn clauses(text: &str) -> Vec<Vec<&str>> {
    text.split(['.', '!', '?', ';', ':', '\n', '—', ',', '(', ')']).map(words).collect()
}

fn words(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
}

/// Whether every clause of `text` approves or says nothing.
pub fn is_harmless(text: &str) -> bool {
    !text.contains(OBJECTING_SIGNS) && clauses(&text.to_lowercase()).iter().all(|words| is_harmless_clause(words))
}

fn is_harmless_clause(words: &[&str]) -> bool {
    match words.iter().position(|word| is_in(NEGATIONS, word)) {
        None => are_all_in(&[PLAIN], words),
        Some(at) => {
            let denied = &words[at + 1..];
            are_all_in(&[PLAIN], &words[..at])
                && are_all_in(&[PLAIN, DENIABLE], denied)
                && count_in(DENIABLE, denied) > 0
                && count_in(ACCEPTING, denied) == 0
        }
    }
}

/// Whether `text` says explicitly that the change must not be merged.
pub fn forbids(text: &str) -> bool {
    let text = text.to_lowercase();
    // "Rejected" or "no go" is a verdict only as a whole sentence. After a comma it may be an item of a list.
    let is_short_verdict = |sentence| match words(sentence)[..] {
        [word] => is_in(REJECTING, word),
        [first, second] => refuses_to_accept(&[first, second]),
        _ => false,
    };
    let is_verdict = |words: &Vec<&str>| rejects(words) || words.len() > 2 && refuses_to_accept(words);
    text.split(['.', '!', ':', '\n']).any(is_short_verdict) || clauses(&text).iter().any(is_verdict)
}

/// Whether a clause starts like "This should not be merged".
fn refuses_to_accept(words: &[&str]) -> bool {
    let length = words.iter().take_while(|word| are_all_in(&[PLAIN, NEGATIONS, ACCEPTING], &[word])).count();
    let start = &words[..length];
    let Some(negation) = start.iter().position(|word| is_in(NEGATIONS, word)) else { return false };
    // With a second negation, as in "I can't approve without seeing the callers", nothing is decided yet.
    count_in(NEGATIONS, start) == 1 && count_in(ACCEPTING, &start[negation..]) > 0
}

/// Whether a whole clause is like "I must reject this change".
fn rejects(words: &[&str]) -> bool {
    let requests_changes = words.windows(2).any(|pair| pair.contains(&"changes") && count_in(REQUESTING, pair) > 0);
    let has_rejection = words.len() > 1 && count_in(REJECTING, words) > 0;
    (requests_changes || has_rejection) && are_all_in(&[PLAIN, REJECTING, REQUESTING], words)
}

/// Whether `text` says explicitly that a finding is valid.
pub fn upholds(text: &str) -> bool {
    let says_so = |words: &Vec<&str>| {
        let judgements = count_in(UPHOLDING, words) + count_in("correct valid i", words);
        count_in(UPHOLDING, words) > 0 && judgements > 1 && are_all_in(&[PLAIN, UPHOLDING], words)
    };
    forbids(text) || clauses(&text.to_lowercase()).iter().any(says_so)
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
            "Looks good to me.",
            "Sure! Let me take a look.",
            "The change looks reasonable overall. I don't see any problems.",
            "```json\n```",
            "Nenhum problema encontrado.",
            "N/A",
            "No issues found.",
            "not json",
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
            "REQUEST_CHANGES",
            "Denied.",
            "Unmergeable",
            "Please make this thread safe before merging.",
            "👎",
            "This is far from safe.",
            "There is no check for division errors.",
            "The change adds an off-by-one.",
            "これはゼロで割ります",
        ] {
            assert!(!is_harmless(text), "{text}");
        }
    }

    #[test]
    fn a_mention_of_the_words_forbids_nothing() {
        assert!(forbids("It drops a table. **Do not merge.**") && forbids("This should not be merged"));
        assert!(forbids("Decision: REJECT") && forbids("It divides by zero, so I must reject this change."));
        assert!(!forbids("Adds a check for the do not merge label."));
        assert!(forbids("This change cannot be merged: it drops a table.") && forbids("I vote NO_GO."));
        assert!(!forbids("Adds three states (pending, approved, rejected). Adjacent ranges should not be merged."));
        assert!(!forbids("Reject invalid input. The request changes nothing."));
        assert!(!forbids("I can't approve without seeing the callers.") && !forbids("No issues, so I approve."));
        assert!(upholds("The finding is correct.") && !upholds("The finding is not correct."));
    }
}
