"""Data that is run: as SQL, as a command, as code, or by a deserialiser."""

from coherence.trust.rules.model import Call, Rule, Setting
from coherence.trust.sites import built, either, has, named, no, requested, says, spells, varies

_QUERY = (0, "sql", "query", "statement", "text", "raw_query")
_PY_SQL = (
    "*.execute *.executemany *.executescript *.exec_driver_sql *.execute_sql *.raw *.fetch "
    "*.fetchrow *.fetchval *.fetch_all *.fetch_one *.read_sql *.read_sql_query *.RawSQL"
)
_JS_SQL = "*.query *.execute *.raw *.unsafe *.$queryRawUnsafe *.$executeRawUnsafe *.prepare"
_JS_SQLITE = "*.exec *.run *.all *.get"  # Too common to parse for, unless the file has SQL.
_JS_CLAUSES = "*.whereRaw *.orderByRaw *.havingRaw *.joinRaw *.andWhere *.orWhere"
_SQL_WORDS = "SELECT INSERT UPDATE DELETE DROP ALTER sqlite `select 'select \"select"
_IS_SQL = says(
    _QUERY,
    r"(?s)\bselect\s.{0,2000}?\bfrom\s|\b(?:insert|replace)\s+(?:\w+\s+){0,2}into\s|\bdelete\s+from\s"
    r"|\bupdate\s.{1,200}?\sset\s|\btruncate\s|\b(?:alter|create|drop)\s+(?:\w+\s+){0,2}"
    r"(?:table|index|database|schema|view|user|sequence|tablespace)\s",
)
_QUOTED = r"(?i)quote|escape|identifier|literal|placeholder|sanitiz"
_AS_VALUE = r"""(?:[=<>]|\blike)\s*['"]?%?|[\s(,]'%?"""
_IN_LIST = built(_QUERY, _QUOTED, r"\b(?:in|values)\s*\((?:[^()]*,)?\s*")
_INJECTED = either(
    requested(_QUERY, _QUOTED),
    built(_QUERY, _QUOTED, _AS_VALUE),
    lambda site: _IN_LIST(site) and not has(1)(site),  # With parameters, it is their placeholders.
)
_BUILT_SQL = built(_QUERY, _QUOTED)
_SENT_SQL = (requested(_QUERY, _QUOTED), named(r"(?i)cursor|conn|\bdb\b|pool|RawUnsafe"))
REQUESTS = """req. request. earchParams location. ctx.query ctx.params
route( .get("/ .get('/ .post("/ .post('/ .put("/ .put('/ .delete("/ .delete('/ .patch("/"""

_COMMAND = (0, "args", "cmd", "command")
_PY_SHELLS = (
    "os.system os.popen subprocess.getoutput subprocess.getstatusoutput "
    "asyncio.create_subprocess_shell asyncio.subprocess.create_subprocess_shell"
)
_PY_SPAWNS = (
    "subprocess.run subprocess.call subprocess.check_call subprocess.check_output subprocess.Popen"
)
_JS_SHELLS = "child_process.exec child_process.execSync shelljs.exec"
_JS_SPAWNS = (
    "child_process.spawn child_process.spawnSync child_process.execFile child_process.execFileSync"
)
_SHELL_QUOTED = r"(?i)quote|escape|^join\(\)|^(?:executable|execPath)$"
_WITH_SHELL = says(("shell",), r"^(?:true|1)$|sh$")
_RUNS_SHELL = says(_COMMAND, r"^(?:/\w+/)*(?:ba|z|da)?sh\n-l?c\n")
_STARTS_SHELL = (says((0,), r"^(?:/\w+/)*(?:ba|z|da)?sh$"), says((1,), r"^-l?c\n"))
_BUILT_COMMAND = either(built(_COMMAND, _SHELL_QUOTED), requested(_COMMAND, _SHELL_QUOTED))
_ANY_COMMAND = varies(_COMMAND, _SHELL_QUOTED)

PY_EVAL = "eval exec"
JS_EVAL = "eval vm.runInThisContext vm.runInNewContext vm.runInContext vm.Script vm.compileFunction"
_PICKLES = (
    "pickle.load pickle.loads pickle.Unpickler _pickle.loads cPickle.load cPickle.loads dill.load "
    "dill.loads cloudpickle.load cloudpickle.loads marshal.load marshal.loads jsonpickle.decode "
    "shelve.open joblib.load pandas.read_pickle"
)

RULES = (
    Rule(
        "sql.injection",
        "high",
        89,
        "A value is written into the text of an SQL statement",
        "Put a placeholder there, and pass the value as a parameter.",
        python=(Call(_PY_SQL, (_IS_SQL, _INJECTED)), Call("*.execute", _SENT_SQL, REQUESTS)),
        script=(
            Call(_JS_SQL, (_IS_SQL, _INJECTED)),
            Call(_JS_SQLITE, (_IS_SQL, _INJECTED), _SQL_WORDS),
            Call(_JS_CLAUSES, (_INJECTED,)),
            Call("*.query *.$queryRawUnsafe *.$executeRawUnsafe", _SENT_SQL, REQUESTS),
        ),
        bandit="608 610 611",
    ),
    Rule(
        "sql.built",
        "medium",
        89,
        "A name or a clause is written into an SQL statement unquoted",
        "Choose it from a fixed list, or quote it with the driver's function for identifiers.",
        python=(
            Call(_PY_SQL, (_IS_SQL, _BUILT_SQL)),
            Call("*.extra", (built(("where",), _QUOTED),)),
        ),
        script=(
            Call(_JS_SQL, (_IS_SQL, _BUILT_SQL)),
            Call(_JS_SQLITE, (_IS_SQL, _BUILT_SQL), _SQL_WORDS),
            Call(_JS_CLAUSES, (_BUILT_SQL,)),
        ),
        bandit="608 610 611",
    ),
    Rule(
        "nosql.where",
        "high",
        943,
        "A MongoDB `$where` clause is built from a value",
        "Use the query operators, such as `$eq`, which run no JavaScript.",
        python=(Setting("$where", when=(either(built(), requested()),)),),
        script=(Setting("$where", when=(either(built(), requested()),)),),
    ),
    Rule(
        "command.injection",
        "high",
        78,
        "A value is written into a shell command",
        "Pass the program and its arguments as a list, without a shell.",
        python=(
            Call(_PY_SHELLS, (_BUILT_COMMAND,)),
            Call(_PY_SPAWNS, (_WITH_SHELL, _BUILT_COMMAND)),
            Call(_PY_SPAWNS, (_RUNS_SHELL, built(_COMMAND, _SHELL_QUOTED))),
        ),
        script=(
            Call(_JS_SHELLS, (_BUILT_COMMAND,)),
            Call(_JS_SPAWNS, (_WITH_SHELL, either(_BUILT_COMMAND, requested((1,))))),
            Call(_JS_SPAWNS, (*_STARTS_SHELL, built((1,), _SHELL_QUOTED))),
        ),
        bandit="602 603 604 605",
    ),
    Rule(
        "command.shell",
        "medium",
        78,
        "A shell runs a command that is not fixed",
        "Pass the program and its arguments as a list, without a shell.",
        python=(Call(_PY_SHELLS, (_ANY_COMMAND,)), Call(_PY_SPAWNS, (_WITH_SHELL, _ANY_COMMAND))),
        script=(Call(_JS_SHELLS, (_ANY_COMMAND,)), Call(_JS_SPAWNS, (_WITH_SHELL, _ANY_COMMAND))),
        bandit="602 604 605",
    ),
    Rule(
        "code.eval",
        "high",
        95,
        "Text that is not fixed is run as code",
        "Parse it as data (JSON, `ast.literal_eval`), or look the action up in a table.",
        python=(Call(PY_EVAL, (varies(),)),),
        script=(
            Call(JS_EVAL, (varies(),)),
            Call("Function", (varies((-1,)),)),
            Call("setTimeout setInterval", (built(), spells(r"""^["'`]""", (0,)))),
        ),
        bandit="102 307",
    ),
    Rule(
        "code.import",
        "high",
        470,
        "A request chooses the module that is loaded",
        "Look the module up in a fixed table.",
        python=(Call("importlib.import_module __import__", (requested(),), REQUESTS),),
        script=(Call("require", (requested(),), REQUESTS),),
    ),
    Rule(
        "template.injection",
        "high",
        1336,
        "A value is written into a template's source",
        "Keep the template fixed, and pass the value in its context.",
        python=(
            Call(
                "flask.render_template_string jinja2.Template django.template.Template "
                "mako.template.Template",
                (either(built(), requested()),),
            ),
            Call("*.from_string", (either(built(), requested()),), "jinja"),
        ),
        script=(
            Call(
                "ejs.render pug.render pug.compile handlebars.compile nunjucks.renderString",
                (either(built(), requested()),),
            ),
        ),
    ),
    Rule(
        "regex.injection",
        "medium",
        1333,
        "A request supplies a regular expression",
        "Escape the text, or search for it as it is.",
        python=(Call("re.compile re.search re.match re.findall re.sub", (requested(),), REQUESTS),),
        script=(Call("RegExp", (requested(),), REQUESTS),),
    ),
    Rule(
        "deserialize.request",
        "high",
        502,
        "What a request sent goes to a deserialiser that can run code",
        "Accept JSON instead.",
        python=(Call(_PICKLES, (either(requested(), spells(r"\brequest\.\w")),)),),
        script=(Call("node-serialize.unserialize funcster.deepDeserialize", (requested(),)),),
        bandit="301 302",
    ),
    Rule(
        "deserialize.pickle",
        "medium",
        502,
        "A deserialiser runs whatever code its input holds",
        "Use JSON, or load only bytes that this program wrote and signed.",
        python=(Call(_PICKLES),),
        script=(Call("node-serialize.unserialize funcster.deepDeserialize"),),
        bandit="301 302",
    ),
    Rule(
        "deserialize.yaml",
        "high",
        502,
        "YAML is loaded with a loader that builds any object",
        "Use `yaml.safe_load`.",
        python=(
            Call("yaml.unsafe_load yaml.unsafe_load_all"),
            Call(
                "yaml.load yaml.load_all",
                (either(no(has(1, "Loader")), spells(r"\bC?(?:Unsafe)?Loader$", (1, "Loader"))),),
            ),
        ),
        bandit="506",
    ),
    Rule(
        "deserialize.model",
        "medium",
        502,
        "Loading a model or an array may run the code in it",
        "Use safetensors or `weights_only=True`, and leave pickles and remote code off.",
        python=(
            Call("torch.load", (says(("weights_only",), "^false$"),)),
            Setting("allow_pickle trust_remote_code", "True"),
        ),
        bandit="614",
    ),
    Rule(
        "xml.entities",
        "high",
        611,
        "An XML parser is told to resolve external entities",
        "Leave entities off, or parse with `defusedxml`.",
        python=(
            Setting("resolve_entities", "True"),
            Call("*.setFeature", (spells("feature_external_[gp]es"), says((1,), "^(?:true|1)$"))),
        ),
        script=(Setting("noent", "true"),),
    ),
)
