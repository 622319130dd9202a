languages: [Java]
triggers: [".exec(", "ProcessBuilder("]
silent_in_tests: true
severity: warning
cwe: 78
message:
  en: A shell command is built from a variable, whose content can add commands of its own.
  pt-BR: Um comando de shell é montado com uma variável, cujo conteúdo pode acrescentar outros comandos.
fix:
  en: 'Pass the program and its arguments separately, without a shell: `new ProcessBuilder("ls", path)`.'
  pt-BR: 'Passe o programa e os argumentos separados, sem shell: `new ProcessBuilder("ls", path)`.'
built:
  into: shell
  calls:
    - {names: "*runtime.exec"}
    - {names: "*runtime.exec processbuilder{,.command}", at: argv, needs: [joined]}
fires_on:
  - class A { void f() { Runtime.getRuntime().exec("ls " + path); } }
  - class A { void f() { new ProcessBuilder("sh", "-c", "ls " + path); } }
silent_on:
  - class A { void f() { new ProcessBuilder("ls", "--color=" + mode); } }
  - class A { void f() { Runtime.getRuntime().exec("ls"); } }
