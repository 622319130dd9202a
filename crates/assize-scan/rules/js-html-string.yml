languages: [JavaScript, TypeScript, Tsx]
triggers: ["innerHTML", "outerHTML"]
silent_in_tests: true
severity: warning
cwe: 79
message:
  en: HTML is built from a variable that is not escaped.
  pt-BR: Um HTML é montado com uma variável sem escape.
fix:
  en: Use `textContent` instead.
  pt-BR: Use `textContent` no lugar.
rule:
  any: [{kind: assignment_expression}, {kind: augmented_assignment_expression}]
  all:
    - has: {field: left, regex: '\.(inner|outer)HTML$'}
    - has: {field: right, matches: built-string, regex: '<[[:word:]]'}
fires_on:
  - box.innerHTML = `<b>${name}</b>`;
silent_on:
  - box.innerHTML = "";
  - box.innerHTML = `<b>${escapeHtml(name)}</b>`;
