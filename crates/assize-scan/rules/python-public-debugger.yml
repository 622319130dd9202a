languages: [Python]
triggers: ["0.0.0.0"]
silent_in_tests: true
severity: warning
cwe: 489
message:
  en: The debugger, which runs any code, is offered to the whole network.
  pt-BR: O depurador, que executa qualquer código, fica exposto a toda a rede.
fix:
  en: Turn `debug` off, or listen on 127.0.0.1 only.
  pt-BR: Desligue `debug` ou escute apenas em 127.0.0.1.
rule:
  kind: call
  all:
    - has: {field: function, regex: '\.run$'}
    - has: {field: arguments, has: {regex: '^debug\s*=\s*True$'}}
    - has: {field: arguments, has: {regex: '["'']0\.0\.0\.0["'']$'}}
fires_on:
  - app.run(host="0.0.0.0", debug=True)
silent_on:
  - app.run(host="0.0.0.0")
  - app.run(debug=True)
