languages: [Python]
triggers: ["system", "popen", "getoutput", "getstatusoutput"]
silent_in_tests: true
severity: warning
cwe: 78
message:
  en: A shell command is built from a variable, whose content can add commands of its own.
  pt-BR: Um comando de shell é montado com uma variável, cujo conteúdo pode acrescentar outros comandos.
fix:
  en: 'Pass the program and its arguments separately, without a shell: `subprocess.run(["ls", path])`.'
  pt-BR: 'Passe o programa e os argumentos separados, sem shell: `subprocess.run(["ls", path])`.'
built:
  into: shell
  calls:
    - {names: "os.{system,popen} subprocess.get{,status}output"}
fires_on:
  - os.system("ls " + path)
  - os.popen(f"cat {name}")
  - os.system("rm %s %s" % (a, b))
  - os.system("ls {}".format(path))
silent_on:
  - os.system("clear")
  - os.system("ls " + shlex.quote(path))
  - os.system(f"ls {ROOT}")
