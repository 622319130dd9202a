languages: [JavaScript, TypeScript, Tsx]
triggers: ["res.send", "res.write", "res.end"]
requires: ["req.", "request."]
silent_in_tests: true
severity: warning
cwe: 79
message:
  en: HTML is built from a variable that is not escaped.
  pt-BR: Um HTML é montado com uma variável sem escape.
fix:
  en: Escape the value, or render a template that does.
  pt-BR: Aplique escape ao valor ou use um template que o faça.
rule:
  kind: call_expression
  all:
    - has: {field: function, regex: '^res\.(send|write|end)$'}
    - has: {field: arguments, has: {nthChild: 1, all: [{matches: built-string}, {matches: from-request}]}}
fires_on:
  - res.send("<h1>" + req.query.name + "</h1>");
silent_on:
  - res.send("<h1>" + escape(req.query.name) + "</h1>");
  - res.send(req.body);
