//! Decides, from lists of words, whether a model's prose could be an objection.
//!
//! No list can cover every way to object, so prose counts as an objection unless it clearly approves or says nothing.

/// Words that carry no judgement.
const NEUTRAL: &str = "a about all am an analysis analyze and answer answered any are as asked assist at be below by \
    can change changes check checking code comment diff do done files first following for format from go have hello \
    help here hi hm hmm i in is issues it json just let like ll look looking m me moment my n need none now of ok okay \
    on one or output please read ready request response review reviewed reviewing rationale s see so sorry start \
    everything overall seem seems significant very summary sure take thank thanks that the then these think \
    thinking this to unable verdict vote was we well will \
    with you your aqui está ajudar com desculpe isso o posso resposta revisão vou";
const APPROVING: &str = "acceptable agree alright approve approved approves clean correct fine good great harmless \
    lgtm nice okay ok reasonable safe solid sound aprovado aprovo bem bom certo concordo correto ótimo";
/// Any of these words cancels an approval in the same clause.
const OBJECTING: &str = "against although apart aside awful bad besides block blocked blocker blocking break breaks \
    broken bug buggy bugs but cannot crash crashes critical danger dangerous decline declined defect defects denied \
    deny despite disagree disapprove divides error errors except fail failed fails failure far fix flaw flawed hardly \
    however if incorrect injection insecure issue issues leak leaks less missing must need needs negative never no \
    nope not once other otherwise problem problems provided race refuse refused reject rejected risk risky should \
    stop t terrible though unable unacceptable unless unsafe until veto vulnerability vulnerable wrong yet contra erro \
    exceto falha inaceitável mas não porém problema problemas";
const OBJECTING_SIGNS: [char; 7] = ['❌', '✗', '✘', '👎', '⛔', '🚫', '🛑'];
const NEGATING: &str = "any cannot no not nothing t without zero nenhum nenhuma não sem";
const DEFECTS: &str = "blockers bugs concern concerns defect defects errors findings issue issues objection objections \
    problem problems wrong erro erros problema problemas";
/// The words that may stand between a negation and a defect, as in "I don't see any real problems". Other words, as in
/// "no check for errors", make the clause a complaint.
const DENYING: &str = "and any apparent appear are be blocking contain correctness critical detect find found \
    functional further have identify introduce is known logic major new notable notice obvious or potential real \
    security see seem serious significant spot to encontrei há vejo";
/// The subject and the verb of a clause that says what a change is.
const DESCRIBED: &str = "change changes commit diff it patch pr the this";
const DESCRIBING: &str = "adds bumps documents extracts moves refactors renames replaces simplifies updates";

/// A clause with more unlisted words than this says something besides its approval.
const MAX_UNKNOWN_WORDS: usize = 2;

/// A clause that starts with one of these forbids the change.
const FORBIDDING_STARTS: &str = "do not merge, don t merge, do not approve, don t approve, cannot approve, \
    can t approve, not approve, won t approve, unable to approve, refuse to approve, reject this, rejecting this, \
    reject the change, blocking this, object to this, requesting changes, request changes to, request changes on, \
    request changes because, a blocker, vote no, not be merged, should not be merged, shouldn t be merged, \
    cannot be merged, can t be merged, not safe to merge, not ready to merge, não faça o merge, não aprovo, \
    não deve ser mesclado, não deve ser mesclada";
/// These phrases forbid the change only as a whole sentence. After a comma they may be an item of a list.
const FORBIDDING_ALONE: &str = "request changes, changes requested, needs changes, reject, reject it, rejected, \
    not approved, nack, no go, rejeitado, reprovado";
/// The words that may come before a forbidding phrase.
const LEADING: &str = "am and change code commit have i is it ll m must patch please pr so the therefore this to we \
    will would esta isto mudança";
const UPHOLDING: &str = "finding is confirmed, i confirm, finding stands, finding is correct, finding is valid, \
    finding is real, cannot be refuted, cannot refute";

fn is_listed(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|listed| listed == word)
}

fn has_any(words: &[&str], list: &str) -> bool {
    words.iter().any(|word| is_listed(list, word))
}

fn phrases(list: &str) -> impl Iterator<Item = Vec<&str>> {
    list.split(',').map(|phrase| phrase.split_whitespace().collect())
}

/// Splits text into clauses, and each clause into words.
fn clauses(lower: &str) -> impl Iterator<Item = Vec<&str>> {
    words_between(lower, ".!?;:\n—,()")
}

fn sentences(lower: &str) -> impl Iterator<Item = Vec<&str>> {
    words_between(lower, ".!?;:\n—")
}

fn words_between<'t>(text: &'t str, marks: &'static str) -> impl Iterator<Item = Vec<&'t str>> {
    text.split(|c| marks.contains(c))
        .map(|part| part.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>())
        .filter(|words| !words.is_empty())
}

#[derive(PartialEq)]
enum Clause {
    Approving,
    Neutral,
    /// The clause says what the change does, which is harmless only next to an approval.
    Describing,
    Other,
}

/// Whether every clause of `text` approves or says nothing.
pub fn is_harmless(text: &str) -> bool {
    if forbids(text) || text.contains(OBJECTING_SIGNS) {
        return false;
    }
    let lower = text.to_lowercase();
    let word = lower.trim().trim_end_matches('.');
    let is_negative = is_listed(OBJECTING, word) || ["un", "dis", "non"].iter().any(|start| word.starts_with(start));
    let is_noise = word.chars().all(|c| c.is_ascii_alphabetic()) && !is_negative;
    if is_noise {
        return true;
    }
    let has_clause = |wanted: Clause| clauses(&lower).any(|words| classify(&words) == wanted);
    if has_clause(Clause::Other) {
        return false;
    }
    !has_clause(Clause::Describing) || has_clause(Clause::Approving)
}

fn classify(words: &[&str]) -> Clause {
    let declines = has_any(words, "help assist ajudar json");
    let is_neutral =
        |word: &&str| is_listed(NEUTRAL, word) || declines && (is_listed(NEGATING, word) || *word == "valid");
    let verb = words.iter().position(|word| is_listed(DESCRIBING, word)).filter(|at| *at > 0);
    let unknown = words.iter().filter(|word| !is_listed(NEUTRAL, word) && !is_listed(APPROVING, word)).count();
    let approves = has_any(words, APPROVING) && !has_any(words, OBJECTING) && unknown <= MAX_UNKNOWN_WORDS;
    if approves || denies_defects(words) {
        Clause::Approving
    } else if words.iter().all(is_neutral) && words != ["issues"] {
        Clause::Neutral
    } else if verb.is_some_and(|at| words[..at].iter().all(|word| is_listed(DESCRIBED, word)))
        && !has_any(words, OBJECTING)
    {
        Clause::Describing
    } else {
        Clause::Other
    }
}

/// Whether a clause says that there is no defect, as in "No issues" or "I don't see any problems".
fn denies_defects(words: &[&str]) -> bool {
    let Some(at) = words.iter().position(|word| is_listed(NEGATING, word)) else { return false };
    let is_denial = |word: &&&str| [NEGATING, DEFECTS, DENYING].iter().any(|list| is_listed(list, word));
    let (denial, after) = words[at..].split_at(words[at..].iter().take_while(is_denial).count());
    has_any(denial, DEFECTS)
        && !has_any(&words[..at], OBJECTING)
        && !has_any(after, OBJECTING)
        && !after.contains(&"fixed")
}

/// Whether `text` says explicitly that the change must not be merged.
pub fn forbids(text: &str) -> bool {
    let [starts, wholes] = [FORBIDDING_STARTS, FORBIDDING_ALONE].map(|list| phrases(list).collect::<Vec<_>>());
    let is_refusal = |words: Vec<&str>| {
        // "I can't approve without seeing the callers" only announces a look.
        let is_put_off = words.contains(&"without") && has_any(&words, "checking looking reading seeing");
        let rest = after_lead(&words);
        !is_put_off && starts.iter().any(|start| rest.starts_with(start))
    };
    let lower = text.to_lowercase();
    clauses(&lower).any(is_refusal) || sentences(&lower).any(|words| wholes.contains(&after_lead(&words).to_vec()))
}

fn after_lead<'w>(words: &'w [&'w str]) -> &'w [&'w str] {
    &words[words.iter().take_while(|word| is_listed(LEADING, word)).count()..]
}

/// Whether `text` says explicitly that a finding is valid.
pub fn upholds(text: &str) -> bool {
    forbids(text) || says(text, UPHOLDING)
}

/// Whether a clause of `text` holds one of the phrases in `list`.
fn says(text: &str, list: &str) -> bool {
    let phrases: Vec<_> = phrases(list).collect();
    let holds_one =
        |words: Vec<&str>| phrases.iter().any(|phrase| words.windows(phrase.len()).any(|run| run == phrase));
    clauses(&text.to_lowercase()).any(holds_one)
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
            "N/A",
            "The change renames a variable and adds a test. No issues found.",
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
    }
}
