## Montagem de um pacote

secret-name-left-out = aviso: { $path } fica de fora, porque seu nome contém uma credencial

## Indexação e busca

indexing = indexando: { $done } de { $total }
index-stale = aviso: omitidos porque mudaram desde a indexação: { $paths }. Rode `assize index` de novo para a família { $family }
index-not-refreshed = aviso: o índice não pôde ser atualizado, e por isso arquivos novos não são buscados: { $cause }

## Verificação de um pacote

seal-broken = o pacote foi editado: ele diz { $stated }, e seu conteúdo dá { $actual }
file-changed = { $path } mudou
file-missing = { $path } não existe
