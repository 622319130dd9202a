//! Unusual but harmless changes must not be blocked.

use crate::support::*;

#[test]
fn deleting_a_large_data_file_passes() {
    let rows: String = (0..200_000).map(|row| format!("{row},{}\n", row * 7)).collect();
    let repo = Repo::with_base(&[("rows.csv", &rows)]);
    repo.git(&["rm", "-q", "rows.csv"]);
    let run = repo.commit().review().model(&Model::approving()).run().passes();
    assert_eq!(run.skipped("ignored"), ["rows.csv: deleted_data"]);
}

#[test]
fn japanese_in_utf_16_is_read() {
    let text: Vec<u8> = "\u{feff}設定を保存しました。\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let model = Model::approving();
    Repo::with_base(&[]).write("ja.txt", text).commit().review().model(&model).run().passes();
    assert_has(&model.received_text(), "設定を保存しました。");
}

#[test]
fn an_office_document_is_set_aside_but_a_program_under_its_name_is_not() {
    let zip = [&b"PK\x03\x04\x14\0\x06\0\x08\0"[..], &[0; 20], b"[Content_Types].xml", &[0, 0x9c, 0xed, 0x57]].concat();
    let repo = Repo::with_base(&[]);
    assert_eq!(repo.write("plan.docx", zip).commit().review().run().passes().skipped("ignored"), ["plan.docx: media"]);
    repo.write("plan.docx", b"\x7fELF\x02\x01\x01\0\0\0\0\0").commit().review().run().inconclusive("partial_coverage");
}

#[test]
fn a_header_that_only_declares_a_dangerous_function_passes() {
    let header = "__BEGIN_DECLS\nextern char *gets (char *__s) __wur __attribute_deprecated__;\n\
        extern int sprintf (char *__restrict __s,\n\t\t const char *__restrict __format, ...) __THROWNL;\n__END_DECLS\n";
    Repo::with_base(&[]).write("stdio.h", header).commit().review().run().passes();
}

#[test]
fn a_nit_passes() {
    let model = Model::replying([Reply::issues(&[issue("nit", "A longer name would help")])]);
    let run = Repo::with_change("").review().model(&model).run().passes();
    assert_eq!((&run.audit()["findings"][0]["severity"], model.requests().len()), (&"info".into(), 1));
}

#[test]
fn findings_past_the_limit_leave_a_record_that_opens() {
    let rule = "id: todo\nlanguage: python\nseverity: warning\nmessage: m\nrule: {pattern: todo($A)}\n";
    let repo = Repo::with_base(&[(".assize/rules/todo.yml", rule)]);
    repo.write("a.py", (0..5100).map(|n| format!("todo({n})\n")).collect::<String>()).commit();
    let run = repo.review().run().passes();
    assert_has(&run.stderr, "5100");
    repo.assize(&["verify", &repo.write_outside("saved.json", run.audit().to_string())]).run().exits(0);
}
