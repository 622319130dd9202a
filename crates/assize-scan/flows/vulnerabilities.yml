# A vulnerability is an error only if it can almost certainly be exploited once request data reaches the sink.
sql:
  severity: error
  cwes: [89]
  message:
    en: Data from the request is written into an SQL statement.
    pt-BR: Dados da requisição são escritos em uma instrução SQL.
  fix:
    en: Pass values as bound parameters, and look the names of columns up in a fixed list.
    pt-BR: Passe os valores como parâmetros e busque os nomes de colunas em uma lista fixa.
shell:
  severity: error
  cwes: [78]
  message:
    en: Data from the request goes into a command.
    pt-BR: Dados da requisição vão para um comando.
  fix:
    en: Pass a fixed program and its arguments separately, without a shell.
    pt-BR: Passe um programa fixo e os argumentos separados, sem shell.
eval:
  severity: error
  cwes: [95, 1336]
  message:
    en: Data from the request is run as code or as a template.
    pt-BR: Dados da requisição são executados como código ou como template.
  fix:
    en: Parse it as data, pass it to the template as a value, or look the action up in a table.
    pt-BR: Leia-os como dados, passe-os ao template como valor ou busque a ação em uma tabela.
deserialiser:
  severity: error
  cwes: [502]
  message:
    en: Data from the request reaches a deserialiser that lets its sender run code.
    pt-BR: Dados da requisição chegam a um desserializador que permite ao remetente executar código.
  fix:
    en: Use a data-only format such as JSON for anything that others can write.
    pt-BR: Use um formato só de dados, como JSON, para tudo o que terceiros possam escrever.
path:
  severity: warning
  cwes: [22]
  message:
    en: The request chooses a file's path, and `..` can lead it anywhere.
    pt-BR: A requisição escolhe o caminho de um arquivo, e `..` pode levá-lo a qualquer lugar.
  fix:
    en: Keep only the file's name, or resolve the path and check that it is inside the folder.
    pt-BR: Fique só com o nome do arquivo ou resolva o caminho e confira se ele está dentro da pasta.
url:
  severity: warning
  cwes: [918]
  message:
    en: The request chooses the host that the server calls.
    pt-BR: A requisição escolhe o host que o servidor chama.
  fix:
    en: Check the host against a list of allowed ones.
    pt-BR: Confira o host em uma lista de hosts permitidos.
redirect:
  severity: warning
  cwes: [601]
  message:
    en: The request chooses where the user is redirected.
    pt-BR: A requisição escolhe para onde o usuário é redirecionado.
  fix:
    en: Check the target against a list of allowed paths.
    pt-BR: Confira o destino em uma lista de caminhos permitidos.
html:
  severity: warning
  cwes: [79]
  message:
    en: Data from the request is sent back as HTML, without escaping.
    pt-BR: Dados da requisição são devolvidos como HTML, sem escape.
  fix:
    en: Escape the value, or render a template that does.
    pt-BR: Aplique escape ao valor ou use um template que o faça.
dom:
  severity: warning
  cwes: [79]
  message:
    en: Text from the browser's URL is written into the page as HTML, without escaping.
    pt-BR: Um texto da URL do navegador é escrito na página como HTML, sem escape.
  fix:
    en: Write it as text, as `textContent` does, or sanitise it first.
    pt-BR: Escreva-o como texto, como faz `textContent`, ou sanitize-o antes.
