# Matched in src/changes/guards_removed.rs.
severity: warning
cwe: 862
message:
  en: A check of who is calling is removed from code that stays.
  pt-BR: Uma verificação de quem chama é removida de um código que continua.
fix:
  en: Put it back, or say where the caller is checked now.
  pt-BR: Recoloque-a ou diga onde quem chama é verificado agora.
fires_on:
  - |-
    --- views.py
     @app.post("/refunds")
    -@login_required
     def refund():
         pay()
  - |-
    --- routes.js
    -app.post("/refunds", requireAuth, refund);
    +app.post("/refunds", refund);
silent_on:
  - |-
    --- routes.js
    +app.use(requireAuth);
    -app.post("/refunds", requireAuth, refund);
    +app.post("/refunds", refund);
  - |-
    --- views.py
     import pay
    -@login_required
    -def refund():
    -    pay()
