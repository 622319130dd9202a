## Notas sobre qual configuração está em vigor

config-differs = nota: { $file } na árvore de trabalho não é a configuração em vigor, que vem da base. Para usá-lo, passe --config { $file }
policy-replaces = nota: a política central prevalece sobre este repositório em: { $sections }
