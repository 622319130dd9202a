# Matched in src/changes/protections_removed.rs.
severity: warning
cwe: 116
message:
  en: A value is still used, but is no longer sanitised or escaped.
  pt-BR: Um valor continua em uso, mas deixa de ser sanitizado ou escapado.
fix:
  en: Put the call back, or say where the value is made safe now.
  pt-BR: Recoloque a chamada ou diga onde o valor passa a ser tratado.
fires_on:
  - |-
    --- page.py
     def greeting(name):
    -    return "<b>" + escape(name) + "</b>"
    +    return "<b>" + name + "</b>"
silent_on:
  - |-
    --- page.py
     def greeting(name):
    -    return "<b>" + escape(name) + "</b>"
    +    return "<b>Hello</b>"
