# Matched in src/changes/protections_removed.rs.
severity: warning
cwe: 639
message:
  en: A query or a check no longer keeps to the records of one owner or tenant.
  pt-BR: Uma consulta ou verificação deixa de se limitar aos registros de um dono ou tenant.
fix:
  en: Put the condition back, or say what keeps callers from each other's records now.
  pt-BR: Recoloque a condição ou diga o que impede agora o acesso aos registros alheios.
fires_on:
  - |-
    --- orders.py
     def order(user, key):
    -    return Order.objects.get(pk=key, owner=user)
    +    return Order.objects.get(pk=key)
silent_on:
  - |-
    --- orders.py
     def order(user, key):
    -    return Order.objects.get(pk=key, owner=user)
    +    return Order.objects.visible_to(user).get(pk=key)
