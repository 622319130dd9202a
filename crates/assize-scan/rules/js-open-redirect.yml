languages: [JavaScript, TypeScript, Tsx]
triggers: ["res.redirect"]
requires: ["req.", "request."]
silent_in_tests: true
severity: warning
cwe: 601
message:
  en: The request chooses where the user is redirected.
  pt-BR: A requisição escolhe para onde o usuário é redirecionado.
fix:
  en: Check the target against a list of allowed paths.
  pt-BR: Confira o destino em uma lista de caminhos permitidos.
rule:
  kind: call_expression
  all:
    - has: {field: function, regex: '^res\.redirect$'}
    - has: {field: arguments, has: {matches: request-data}}
fires_on:
  - res.redirect(req.query.next);
silent_on:
  - res.redirect("/users/" + req.params.id);
