# Matched in src/builtin/conflicts.rs.
severity: error
message:
  en: A merge conflict is left unresolved.
  pt-BR: Um conflito de merge ficou sem resolução.
fix:
  en: Keep the lines that belong, and delete the markers.
  pt-BR: Mantenha as linhas corretas e apague os marcadores.
fires_on:
  - "<<<<<<< HEAD\nretries = 3\n=======\nretries = 5\n>>>>>>> topic"
silent_on:
  - "Heading\n======="
