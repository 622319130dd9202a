# Matched in src/changes/migrations.rs.
severity: warning
message:
  en: A migration deletes stored data.
  pt-BR: Uma migração apaga dados armazenados.
fix:
  en: Make sure that the data is copied or no longer wanted, and that no running release still reads it.
  pt-BR: Confirme que os dados foram copiados ou não são mais desejados, e que nenhuma versão em execução ainda os lê.
fires_on:
  - |-
    --- migrations/0002_email.sql
    +ALTER TABLE users DROP COLUMN email;
silent_on:
  - |-
    --- migrations/0002_email.py
    +def upgrade():
    +    op.add_column("users", sa.Column("email"))
    +def downgrade():
    +    op.drop_column("users", "email")
