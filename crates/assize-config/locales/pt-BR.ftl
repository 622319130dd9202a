## Progresso e notas

config-differs = nota: { $file } na árvore de trabalho não é a configuração em vigor, que vem da base. Para usá-lo, passe --config { $file }

## Regras, política e dispensas

policy-replaces = nota: a política central prevalece sobre este repositório em: { $sections }
