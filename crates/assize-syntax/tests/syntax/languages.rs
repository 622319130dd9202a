use assize_syntax::outline;

/// Compares `kind name start-end` and the called names, also for the file saved with a BOM and CRLF.
#[track_caller]
fn check(path: &str, text: &str, definitions: &str, calls: &str) {
    let found = outline(path, text);
    let listed: Vec<_> = found
        .definitions
        .iter()
        .map(|d| format!("{} {} {}-{}", d.kind.name(), d.name, d.start_line, d.end_line))
        .collect();
    let called: Vec<_> = found.calls.iter().map(|call| call.name.as_str()).collect();
    assert_eq!((listed.join(", ").as_str(), called.join(" ").as_str()), (definitions, calls));
    assert_eq!(assize_syntax::definitions(path, text), found.definitions);
    assert_eq!(outline(&path.to_uppercase(), &format!("\u{feff}{}", text.replace('\n', "\r\n"))), found);
}

#[test]
fn rust() {
    check(
        "a.rs",
        "//! Top\nconst A: u8 = 1; // one\n/// Doc\n#[derive(Debug)]\nstruct S<T>(T);\ntrait T { fn t(&self); }\n\
         impl<T> a::S<T> {\n fn m() {\n const L: u8 = 1;\n assert!(f(x.g::<u8>()), vec![1]); S::new().h(); }\n}\n",
        "constant A 2-2, type S 3-5, type T 6-6, method t 6-6, impl S 7-11, method m 8-10",
        "assert f g vec new h",
    );
}

#[test]
fn python() {
    check(
        "a.py",
        "MAX = 1\nclass A:\n    # Doc\n    @cache\n    def m(self):\n        x = a.b(f())\n\ndef g(): pass\n",
        "constant MAX 1-1, type A 2-6, method m 3-6, function g 8-8",
        "cache b f",
    );
}

#[test]
fn javascript() {
    check(
        "a.jsx",
        "/** Doc */\nexport const f = () => { const x = new a.B(); };\nconst o = {\n p: function () {},\n q() {} };\n\
         Foo.prototype.bar = function () {};\nclass C { h = () => <div><Row /></div>; }\nexport default () => g();\n",
        "function f 1-2, constant o 3-5, method p 4-4, method q 5-5, method bar 6-6, type C 7-7, method h 7-7, \
         function default 8-8",
        "B Row g",
    );
}

#[test]
fn typescript() {
    for path in ["a.ts", "a.tsx"] {
        check(
            path,
            "export function f(a: string): void;\nexport function f(a: any) { g<T>(a); }\n\
             interface I { m(): void; p: () => void; n: 1 }\n@D()\nexport class C {\n @E()\n m() {}\n}\nnamespace N { type T = 1 }\n",
            "function f 1-1, function f 2-2, type I 3-3, method m 3-3, method p 3-3, type C 4-8, method m 6-7, \
             module N 9-9, type T 9-9",
            "g D E",
        );
    }
}

#[test]
fn go() {
    check(
        "a.go",
        "package a\ntype (\n // Doc\n A struct{}\n B interface{ M() }\n)\n// Doc\nconst C = 1\n\
         func (a *A) Run() { var l = p.F(A{}) }\n",
        "type A 3-4, type B 5-5, method M 5-5, constant C 7-8, method Run 9-9",
        "F A",
    );
}

#[test]
fn java() {
    check(
        "a.java",
        "class A {\n static final int N = 1;\n int x;\n A() {}\n /** Doc */\n @Override\n void m() { new B<C>().f(); }\n}\n",
        "type A 1-8, constant N 2-2, method A 4-4, method m 5-7",
        "B f",
    );
}

#[test]
fn c() {
    check(
        "a.c",
        "#define N 1\ntypedef struct s { int (*p)(void); } s;\nchar *f(int);\nconst int K = 1;\n\
         static char **\ng(void) { const int l = a->b(f(1)); }\n",
        "macro N 1-1, type s 2-2, function f 3-3, constant K 4-4, function g 5-6",
        "b f",
    );
}

#[test]
fn cpp() {
    for path in ["a.cpp", "a.h"] {
        check(
            path,
            "namespace n {\nclass A { A(); ~A(); int &b(); };\ntemplate <class T>\nint &A::b() { T v(x); n::f<T>(new B()); }\n}\n",
            "module n 1-5, type A 2-2, method A 2-2, method ~A 2-2, method b 2-2, method b 3-4",
            "f B",
        );
    }
}

#[test]
fn csharp() {
    check(
        "a.cs",
        "namespace N;\nclass A {\n const int K = 1;\n int P { get; }\n [Fact]\n void M() { a?.F<int>(new B()); }\n}\n",
        "module N 1-1, type A 2-7, constant K 3-3, method P 4-4, method M 5-6",
        "F B",
    );
}

#[test]
fn ruby() {
    check(
        "a.rb",
        "class M::A\n # Doc\n def self.b(x)\n  B.new.c x\n end\n K = 1\n def d?; end\nend\n",
        "type A 1-8, method b 2-5, constant K 6-6, method d? 7-7",
        "B new c",
    );
}

#[test]
fn php() {
    check(
        "a.php",
        "<?php\nclass A {\n const K = 1;\n function m() { $a->b(C::d(), new \\N\\E()); }\n}\nfunction f() { g(); }\n",
        "type A 2-5, constant K 3-3, method m 4-4, function f 6-6",
        "b d E g",
    );
}

#[test]
fn languages_without_a_grammar() {
    check(
        "a.kt",
        "data class A(\n val x: Int\n) {\n // Doc\n fun <T> B.m() {\n  f()\n }\n}\n",
        "type A 1-8, method m 4-7",
        "",
    );
    check("a.swift", "extension A {\n public class func f() {}\n}\n", "impl A 1-3, method f 2-2", "");
    check("a.sh", "set-up() {\n ls\n}\nfunction b\n{\n ls\n}\nb\n", "function set-up 1-3, function b 4-7", "");
    check("a.md", "# A\n```\n# no\n```\n## C#\nx\n\n# B #\n", "heading A 1-6, heading C# 5-6, heading B 8-8", "");
    check("a.txt", "class is over\n", "", "");
}

#[test]
fn the_quick_definitions_of_this_crate_are_those_of_its_outlines() {
    let files =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap().map(|file| file.unwrap().path());
    let texts: Vec<String> = files.filter_map(|path| std::fs::read_to_string(path).ok()).collect();
    assert!(texts.len() > 10);
    for text in texts {
        assert_eq!(assize_syntax::definitions("a.rs", &text), outline("a.rs", &text).definitions);
    }
}
