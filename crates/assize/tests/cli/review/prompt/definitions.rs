//! Which definition the prompt shows for a name that new code calls.

use crate::support::*;

/// The headings of the context for a new file at `path`.
fn shown(base: &[(&str, &str)], path: &str, code: &str) -> Vec<String> {
    let prompt = first_prompt(base, &[(path, code)]);
    let context = prompt.split_once("# Context: unchanged code").map_or("", |(_, context)| context);
    context.lines().filter_map(|line| line.strip_prefix("# ")).map(str::to_owned).collect()
}

#[test]
fn an_import_decides_among_namesakes() {
    let python = "def load(path):\n    return 1\n";
    let base = [("app/config.py", python), ("app/cache.py", python), ("tools/config.py", python)];
    assert_eq!(
        shown(&base, "app/a.py", "from .config import load as read\nread(1)\n"),
        ["app/config.py:1-2 (defines load)"]
    );
    assert_eq!(
        shown(&base, "app/a.py", "from tools import config\nconfig.load(1)\n"),
        ["tools/config.py:1-2 (defines load)"]
    );
    assert_eq!(shown(&base, "app/a.py", "from yaml import load\nload(1)\n"), [""; 0]);

    let script = "export function parse(text) {\n  return 1\n}\n";
    let base =
        [("web/url/parse.ts", script), ("web/url/index.ts", "export * from './parse'\n"), ("web/parse.ts", script)];
    assert_eq!(
        shown(&base, "web/a.ts", "import { parse } from './url'\nparse('')\n"),
        ["web/url/parse.ts:1-3 (defines parse)"]
    );
}

#[test]
fn a_receivers_type_decides_among_methods() {
    let method = |package: &str, owner: &str| {
        format!("package {package}\n\nfunc (x *{owner}) Close() error {{\n\treturn nil\n}}\n")
    };
    let files = [method("db", "Client"), method("db", "Rows"), method("mail", "Client"), method("app", "Server")];
    let base = [
        ("db/client.go", &*files[0]),
        ("db/rows.go", &files[1]),
        ("mail/client.go", &files[2]),
        ("app/close.go", &files[3]),
    ];
    let code =
        |function: &str| format!("package app\n\nimport (\n\t\"net/http\"\n\t\"shop.test/db\"\n)\n\n{function}\n");
    let found = |function: &str| shown(&base, "app/a.go", &code(function));
    assert_eq!(found("func stop(c *db.Client) {\n\tc.Close()\n}"), ["db/client.go:3-5 (defines Close)"]);
    assert_eq!(found("func (s *Server) stop() {\n\ts.Close()\n}"), ["app/close.go:3-5 (defines Close)"]);
    assert_eq!(found("func stop(c *http.Client) {\n\tc.Close()\n}"), [""; 0]);
}

#[test]
fn a_field_and_a_parent_class_are_followed() {
    let classes = "class Store:\n    def save(self):\n        pass\nclass Base:\n    def audit(self):\n        pass\n\
                   class Other:\n    def save(self):\n        pass\n";
    let code = "from parts import Base, Store\nclass Cart(Base):\n    def __init__(self, store: Store):\n        \
                self.store = store\n    def pay(self):\n        self.store.save()\n        self.audit()\n";
    assert_eq!(
        shown(&[("parts.py", classes)], "cart.py", code),
        ["parts.py:2-3 (defines save)", "parts.py:5-6 (defines audit)"]
    );
}

#[test]
fn a_definition_is_shown_once_and_is_never_cut_in_its_body() {
    let function = |name: &str, lines: usize| {
        format!("def {name}():\n{}    return 'end of {name}'\n", "    step()\n".repeat(lines))
    };
    let base = [("parts.py", &*(function("short", 40) + &function("long", 400)))];
    let user = |name: &str| format!("from parts import short, long\n{name} = short() + long()\n");
    let prompt = first_prompt(&base, &[("a.py", &user("a")), ("b.py", &user("b"))]);
    assert_eq!(prompt.matches("end of short").count(), 1);
    assert!(
        prompt.ends_with("# parts.py:43-43 (signature of long, which ends at line 444)\n43  def long():\n"),
        "{prompt}"
    );
}
