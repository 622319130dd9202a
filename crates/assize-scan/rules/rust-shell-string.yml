languages: [Rust]
triggers: ["\"-c\""]
requires: ["Command::new"]
silent_in_tests: true
severity: warning
cwe: 78
message:
  en: A shell command is built from a variable, whose content can add commands of its own.
  pt-BR: Um comando de shell é montado com uma variável, cujo conteúdo pode acrescentar outros comandos.
fix:
  en: 'Pass the program and its arguments separately, without a shell: `Command::new("ls").arg(path)`.'
  pt-BR: 'Passe o programa e os argumentos separados, sem shell: `Command::new("ls").arg(path)`.'
built:
  into: shell
  calls:
    - {names: "*.{arg,args}", at: argv, needs: [joined]}
fires_on:
  - fn f() { Command::new("sh").arg("-c").arg(format!("ls {path}")); }
  - fn f() { Command::new("bash").args(["-c", &format!("ls {}", path)]); }
silent_on:
  - fn f() { Command::new("git").arg("-c").arg(format!("a={b}")); }
  - fn f() { Command::new("sh").arg("-c").arg("ls"); }
