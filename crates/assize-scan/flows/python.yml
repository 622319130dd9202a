syntax:
  identifier: name
  string: template
  concatenated_string: template
  string_content: text
  string_start: skip
  string_end: skip
  interpolation: inner expression
  integer: constant
  float: constant
  "true": constant
  "false": constant
  none: constant
  attribute: member object attribute
  subscript: index value subscript
  call: call function arguments
  argument_list: items
  keyword_argument: pair name value
  pair: pair key value
  list: items
  set: items
  tuple: items
  dictionary: items
  expression_list: items
  pattern_list: items
  tuple_pattern: items
  list_pattern: items
  list_splat: spread
  dictionary_splat: spread
  binary_operator: binary left operator right
  boolean_operator: binary left operator right
  comparison_operator: binary 0 operators 1
  not_operator: unary - argument
  unary_operator: unary operator argument
  assignment: declare left right
  named_expression: declare name value
  as_pattern: declare alias 0
  augmented_assignment: assign left right operator
  conditional_expression: if 1 0 2
  if_statement: if condition consequence alternative
  elif_clause: if condition consequence
  for_statement: loop left right
  while_statement: loop
  for_in_clause: each left right
  if_clause: assume 0
  assert_statement: assume 0
  list_comprehension: comprehension body
  set_comprehension: comprehension body
  generator_expression: comprehension body
  match_statement: switch subject body
  case_clause: case
  try_statement: try
  except_clause: catch
  return_statement: return
  raise_statement: raise
  break_statement: break
  continue_statement: break
  function_definition: function name parameters body
  lambda: function - parameters body
  typed_parameter: parameter 0 type
  default_parameter: parameter name - value
  typed_default_parameter: parameter name type value
  keyword_separator: skip
  positional_separator: skip
  class_definition: class name body
  decorator: decorator
  import_from_statement: import module_name
  import_statement: import
  aliased_import: alias name alias
  dotted_name: alias
operators:
  {"+": join, "/": join, "%": format, and: and, or: or, "==": equal, is: equal, "!=": unequal, is not: unequal,
   in: in, "<=": in, not in: not_in, ">": found, "-": same, not_: not}
fields: {assignment: [left, type]}

inputs:
  request: >-
    req request {flask,quart,bottle,self}.request {fastapi,starlette,sanic,falcon,aiohttp,rest_framework,django,pyramid}*.{,http}request
    *{http,wsgi,asgi}request {,*.}auth*request web.request
  imported_request: "*.request"
  sources: >-
    request.{args,form,values,data,json,cookies,headers,files,get,post,body,meta,query_params,path_params,query,params,forms}
    request.{get_json,get_data,query_string,match_info,matchdict,json_body,media,get_param,get_header,stream,view_args,referrer}
    request.rel_url.query self.get_{,query_,body_}argument{,s} self.kwargs event.{querystringparameters,pathparameters,body}
    *websocket.receive_{text,json,bytes}
  constants: "*placeholder{,s} executable"
  harmless: content_length value model_dump dict
  file_names: "{,pathlib.}{,pure}path.{name,stem}"
  views: [django, rest_framework]
  routes: "*.{route,get,post,put,patch,delete,api_route} route get post put delete"
  text: str
  trusted: >-
    int float bool uuid* date datetime decimal literal conint constr {positive,nonnegative}int pattern regex depends
    security *dep current* auth*user session asyncsession backgroundtasks response websocket ipv*address
  validators: [expects_json, "validate=True"]

calls:
  - {names: "*.{get,getlist}", with: {at: type, is: int float bool *uuid}, does: make}
  - {names: isinstance, with: {at: "1", is: int float bool}, does: accept, cleans: [all]}
  - {names: "int float {,*.}{uuid,decimal,ip_address,ipv4address,ip_network,strptime,fromisoformat,inet_aton}", does: require, cleans: [all]}
  - {names: "bool round abs hash *.{hexdigest,hex,count} *url_for *.reverse reverse {,sql.,*.sql.}{identifier,literal,placeholder} *.mogrify", does: make}
  - {names: len, does: measure}
  - {names: type, does: type_of}
  - {names: all any, does: test}
  - {names: map, with: {at: "0", is: str str.strip}, does: pass}
  - {names: map, with: {at: "0", is: "int float *quote"}, does: make}
  - {names: filter, with: {at: "0", is: none}, does: pass}
  - {names: "{,flask.,quart.,bottle.}abort sys.exit exit", does: exit}
  - {names: "shlex.{quote,join} pipes.quote", does: pass, cleans: [shell, perhaps]}
  - {names: "*secure_filename *safe_join *slugify *get_valid_filename urllib*.{quote,quote_plus,urlencode} quote{,_plus}", does: pass, cleans: [all]}
  - {names: "*.basename {,*.}{bytesio,stringio}", does: pass, cleans: [path]}
  - {names: "{html,markupsafe,flask,cgi}.escape django*.{escape,strip_tags} {bleach,nh3}.clean", does: pass, cleans: [html, perhaps]}
  - {names: "*sanitize* *sanitise* *escape* *quote_* quote*", does: pass, cleans: [all]}
  - {names: "*.{replace,translate} re.sub repr json.dumps", does: pass, cleans: [perhaps]}
  - {names: "*.{isdigit,isdecimal,isnumeric,isalnum,isalpha,isidentifier,issubset} hasattr", does: accept, cleans: [all]}
  - {names: "{,*.}{is_*valid*,is_*safe*,is_*allowed*,allowed*,valid_*} *url_has_allowed_host_and_scheme", does: accept, cleans: [all]}
  - {names: "*.{startswith,is_relative_to}", does: accept, cleans: [path, url, redirect]}
  - {names: "*.{match,fullmatch,search}", does: match}
  - {names: "{,*.}{,_}{validate,assert,ensure,verify,check}_{name,path,url,host,safe,valid,allowed,column,identifier,table}* *.relative_to", does: require, cleans: [all]}
  - {names: "*validate* *.compare_digest", does: require, cleans: [perhaps]}
  - {names: "*.contains", does: contain}
  - {names: "*.{get,getlist,getone,pop}", does: read}
  - {names: "*.{format,format_map}", does: format, placeholders: braces}
  - {names: "asyncio.{run,wait_for,shield,ensure_future,wrap_future} *.{create_task,run_until_complete} {,*.}{sync_to_async,async_to_sync}", does: wrap}
  - {names: asyncio.gather, does: list}
  - {names: "*.result", does: keep}
  - {names: "asyncio.to_thread *.{submit,add_task,run_sync} {,*.}run_in_threadpool", does: task}
  - {names: "*.run_in_executor", does: task, function_at: 1}
  - {names: "*.{join,joinpath} {,pathlib.}{,pure}path", does: join}
  - {names: "*.{append,extend,add}", does: push}
  - names: >-
      str bytes list set sorted tuple dict compile
      *.{strip,lstrip,rstrip,lower,upper,title,capitalize,casefold,encode,decode,split,rsplit,splitlines,partition}
      *.{removeprefix,removesuffix,read,items,keys,values,to_dict,copy,resolve,expanduser,commonpath,dedent,decompress}
      *path.{abspath,normpath,realpath} json.load{,s} *b64decode *.{unhexlify,fromhex}
      {,*.}{unquote,unquote_plus,urlparse,urlsplit,urljoin} shlex.split {urllib.,}request.request
      text sqlalchemy*.text {,*.}db.text {,*.}sql.sql
    does: pass

sinks:
  sql:
    rule: code/python-request-to-sql
    calls:
      - names: "{,*.}{execute,executemany,exec,query,raw,sql,fetch,fetchrow,fetchval,fetch_all,fetch_one,run,from_statement}"
        at: 0 sql query statement
        needs: [language]
      - names: >-
          *{cursor,cur,conn,connect,connection,db,session,engine}.{execute,executemany} *.{executescript,exec_driver_sql,execute_sql}
          *objects.raw {,*.}{read_sql,read_sql_query,rawsql} sqlalchemy*.{text,literal_column} {,*.}db.text
        at: 0 sql
      - {names: "*.extra", at: "where[]"}
    fires_on: |-
      who = request.args["who"]
      query = f"SELECT * FROM users WHERE name = '{who}'"
      db.execute(query)
    silent_on: db.execute("SELECT * FROM users WHERE id = ?", [request.args["id"]])
  shell:
    rule: code/python-request-to-shell
    calls:
      - {names: "os.{system,popen} {subprocess,commands}.get{,status}output asyncio.create_subprocess_shell *.exec_command", at: 0 cmd command}
      - {names: "{,subprocess.}{run,call,check_call,check_output,popen}", at: 0 args, with: {at: shell, is: "true 1"}}
      - {names: "subprocess.{run,call,check_call,check_output,popen} asyncio.create_subprocess_exec", at: argv}
    fires_on: os.system("ping " + request.args["host"])
    silent_on: os.system("ping " + shlex.quote(request.args["host"]))
  eval:
    rule: code/python-request-to-eval
    calls:
      - {names: "{,builtins.}{eval,exec} *render_template_string {jinja2,mako.template,django.template}.template jinja2*.from_string"}
    fires_on: eval(request.args.get("q"))
    silent_on: eval(FORMULAS[request.args["name"]])
  deserialiser:
    rule: code/python-request-to-pickle
    calls:
      - {names: "{pickle,cpickle,_pickle,dill,cloudpickle,marshal}.load{,s} jsonpickle.decode {joblib,torch}.load *.read_pickle yaml.unsafe_load"}
      - {names: "yaml.load{,_all}", unless: {at: 1 Loader, is: "*{safe,base,full}loader"}}
    fires_on: pickle.loads(base64.b64decode(request.cookies["cart"]))
    silent_on: pickle.loads(cache.get(request.args["key"]))
  path:
    rule: code/python-request-to-path
    calls:
      - {names: "{,io.,codecs.,aiofiles.}open {,flask.,quart.}send_file {,*.}fileresponse os.{remove,unlink,rmdir,listdir,makedirs} shutil.rmtree"}
      - {names: "os.{rename,replace} shutil.{copy,copyfile,move}", at: 0 1}
      - {names: "*.{read_text,read_bytes,write_text,write_bytes,unlink,open}", at: receiver}
      - {names: "request.files*.save"}
    fires_on: send_file(os.path.join("/data", request.args["file"]))
    silent_on: send_file(os.path.join("/data", secure_filename(request.args["file"])))
  url:
    rule: code/python-request-to-url
    calls:
      - {names: "{requests,requests.session,httpx,httpx.*client,aiohttp.clientsession}.{get,post,put,patch,delete,head} {,*.}{urlopen,urlretrieve}", at: 0 url}
      - {names: "{requests,httpx,urllib3}*.request", at: 1 url}
    fires_on: requests.get(request.args["url"])
    silent_on: requests.get("https://api.example.com/users/" + request.args["name"])
  redirect:
    rule: code/python-request-to-redirect
    calls:
      - {names: "{,flask.,quart.,bottle.,django.shortcuts.,self.}redirect {,*.}{httpresponseredirect,redirectresponse,httpfound}", at: 0 url}
    fires_on: redirect(request.args["next"])
    silent_on: redirect(url_for("user", name=request.args["name"]))
  html:
    rule: code/python-request-to-html
    calls:
      - {names: "<return> {,*.}{make_response,response,httpresponse} self.write", needs: [language]}
      - {names: "{,*.}{markup,mark_safe,htmlresponse}", at: 0 content}
    fires_on: make_response("<h1>" + request.args["name"] + "</h1>")
    silent_on: make_response("<h1>" + html.escape(request.args["name"]) + "</h1>")
