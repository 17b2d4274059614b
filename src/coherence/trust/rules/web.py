"""Pages, paths and addresses that a request can steer, and servers with a defence turned off."""

from coherence.trust.rules.injection import REQUESTS
from coherence.trust.rules.model import Call, Rule, Setting
from coherence.trust.sites import (
    built,
    either,
    follows,
    has,
    in_file,
    named,
    no,
    requested,
    says,
    spells,
    varies,
)

_ESCAPED = r"(?i)escape|sanitiz|purify|clean|encodeURI|format_html|render|^(?:Markup|mark_safe)\("
_MARKS_SAFE = "*.mark_safe *.SafeString markupsafe.Markup flask.Markup"
_RESPONSES = "*.HttpResponse *.HTMLResponse flask.make_response flask.Response"
_SENT_HTML = requested((0, "content"), _ESCAPED)
_IS_HTML = says((0, "content"), r"<[a-z!/]")
_INTO_PAGE = varies(safe=_ESCAPED)
_PATH = (0, "path", "file", "path_or_file")
_CHECKED = r"\.starts[wW]ith\(|\b(?:is_?|_?check_?|_?validate_?)(?i:safe|allowed|valid|path|url)"
_SENT_PATH = (
    requested(_PATH, r"basename|secure_filename|safe_join"),
    no(follows(rf"{_CHECKED}|relative_to\(|commonpath\(")),
)
_URL = (0, "url", "to", "location")
_SENT_URL = (requested(_URL, leading=True), no(follows(rf"{_CHECKED}|(?i:allowed_?(?:host|url))")))
_ANY_ORIGIN = r"^(?:\*|true)$"
_NOT_FOR_DEVELOPMENT = no(in_file(r"(?i)(?:^|[/_.])(?:dev|development|local)[/_.]"))

RULES = (
    Rule(
        "xss.reflected",
        "high",
        79,
        "What a request sent is written into a page unescaped",
        "Render it through a template that escapes, or set it as text.",
        python=(
            Call(_MARKS_SAFE, (_SENT_HTML,)),
            Call(_RESPONSES, (_SENT_HTML, _IS_HTML)),
            Setting("return", r"""f?["']{1,3}[^\n<]{0,80}\s*<""", (_SENT_HTML, _IS_HTML), "flask"),
        ),
        script=(
            Call("*.send *.end *.write *.html", (_SENT_HTML, _IS_HTML), REQUESTS),
            Call("document.write document.writeln", (_SENT_HTML,)),
            Setting("innerHTML outerHTML __html", when=(_SENT_HTML,)),
        ),
        bandit="308 703 704",
    ),
    Rule(
        "xss.mark-safe",
        "medium",
        79,
        "Text with an unescaped value in it is marked as safe HTML",
        "Use `format_html` or `Markup(...).format`, which escape what they are given.",
        python=(Call(_MARKS_SAFE, (built(safe=_ESCAPED),)),),
        script=(
            Call(
                "*.bypassSecurityTrustHtml *.bypassSecurityTrustScript handlebars.SafeString",
                (_INTO_PAGE,),
            ),
        ),
        bandit="308 703 704",
    ),
    Rule(
        "xss.inner-html",
        "medium",
        79,
        "A value is put into the page as HTML",
        "Set `textContent`, or pass the HTML through a sanitiser such as DOMPurify.",
        script=(
            Setting("innerHTML outerHTML", when=(_INTO_PAGE, spells(r"^[^:=]+="))),
            Call("*.insertAdjacentHTML", (varies((1,), _ESCAPED),)),
            Call("document.write document.writeln", (_INTO_PAGE,)),
            Call("*.html", (built(safe=_ESCAPED), _IS_HTML), "$("),
        ),
    ),
    Rule(
        "xss.react-html",
        "medium",
        79,
        "`dangerouslySetInnerHTML` is given a value that is not sanitised",
        "Render it as a child, or pass it through a sanitiser such as DOMPurify.",
        script=(Setting("__html", when=(_INTO_PAGE,)),),
    ),
    Rule(
        "xss.autoescape",
        "medium",
        79,
        "A template engine's escaping is turned off",
        "Turn it on, and mark the few safe values one by one.",
        python=(Setting("autoescape", "False", (named("Environment$|Engine$|Templates$"),)),),
        script=(Setting("autoescape", "false"), Setting("noEscape", "true")),
        bandit="701",
    ),
    Rule(
        "path.traversal",
        "high",
        22,
        "A request chooses the path of a file",
        "Keep only its base name, or resolve it and check that it stays in the folder.",
        python=(
            Call("open", _SENT_PATH, REQUESTS),
            Call("os.remove os.unlink shutil.rmtree flask.send_file *.FileResponse", _SENT_PATH),
        ),
        script=(
            Call(
                "fs.readFile fs.readFileSync fs.writeFile fs.writeFileSync fs.createReadStream "
                "fs.createWriteStream fs.unlink fs.unlinkSync fs.rm fs.rmSync fs.promises.readFile "
                "fs.promises.writeFile fs.promises.unlink",
                _SENT_PATH,
            ),
            Call("*.sendFile *.download", (*_SENT_PATH, no(has("root"))), REQUESTS),
        ),
    ),
    Rule(
        "path.archive",
        "medium",
        22,
        "A tar archive is unpacked wherever its members say",
        'Pass `filter="data"`.',
        python=(
            Call(
                "*.extractall",
                (named(r"(?i)tar"), either(no(has("filter")), says(("filter",), "fully_trusted"))),
                "tarfile",
            ),
        ),
        bandit="202",
    ),
    Rule(
        "file.temporary",
        "medium",
        377,
        "A temporary file is named before it is made",
        "Use `tempfile.NamedTemporaryFile` or `mkstemp`.",
        python=(Call("tempfile.mktemp"),),
        bandit="306",
    ),
    Rule(
        "file.world-writable",
        "medium",
        732,
        "A file is made writable by everyone",
        "Give write permission to its owner or its group only.",
        python=(Call("*.chmod", (says((-1, "mode"), r"^0o[0-7]?[0-7]{2}[2367]$"),)),),
        script=(Call("*.chmod *.chmodSync", (says((1,), r"^(?:0o?)?[0-7]{2}[2367]$"),)),),
        bandit="103",
    ),
    Rule(
        "request.forgery",
        "high",
        918,
        "A request chooses the host that the server calls",
        "Check the host against a fixed list, or take only the path from the request.",
        python=(
            Call("requests.get requests.post httpx.get httpx.post", _SENT_URL),
            Call("urllib.request.urlopen", _SENT_URL),
        ),
        script=(
            Call("fetch", _SENT_URL, REQUESTS),
            Call("axios.get axios.post http.get https.get", _SENT_URL),
        ),
        bandit="310",
    ),
    Rule(
        "request.redirect",
        "medium",
        601,
        "A request chooses the site that it is redirected to",
        "Redirect only to paths of your own, or to hosts on a fixed list.",
        python=(Call("*.redirect *.HttpResponseRedirect *.RedirectResponse", _SENT_URL, REQUESTS),),
        script=(Call("*.redirect", _SENT_URL, REQUESTS),),
    ),
    Rule(
        "server.debug",
        "high",
        489,
        "A server runs with its interactive debugger on",
        "Read the switch from the environment, off by default.",
        python=(
            Setting("debug", "True", (named(r"(?:Flask\(\)|\bapp)\.(?:run|debug)$"),), "flask"),
            Setting("use_debugger", "True"),
        ),
        bandit="201",
    ),
    Rule(
        "server.debug-pages",
        "low",
        215,
        "The settings turn on debug pages",
        "Read the switch from the environment, off by default.",
        python=(Setting("DEBUG", "True", (in_file("settings"), _NOT_FOR_DEVELOPMENT)),),
    ),
    Rule(
        "server.cors",
        "medium",
        942,
        "Any origin may make requests with the user's credentials",
        "List the origins that may.",
        python=(
            Call(
                "*.add_middleware *.CORSMiddleware",
                (says(("allow_origins",), _ANY_ORIGIN), says(("allow_credentials",), "^true$")),
            ),
            Call(
                "flask_cors.CORS",
                (
                    says(("supports_credentials",), "^true$"),
                    either(no(has("origins", "resources")), says(("origins",), _ANY_ORIGIN)),
                ),
            ),
        ),
        script=(
            Call(
                "cors *.enableCors",
                (says(("origin",), "^true$"), says(("credentials",), "^true$")),
            ),
        ),
    ),
    Rule(
        "server.csrf",
        "medium",
        352,
        "The check against forged requests is turned off",
        "Leave it on, and exempt only the routes that use no cookie.",
        python=(Setting("WTF_CSRF_ENABLED", "False", (_NOT_FOR_DEVELOPMENT,)),),
        script=(Setting("checkOrigin csrfPrevention", "false"),),
    ),
    Rule(
        "server.cookie",
        "low",
        1004,
        "Scripts may read a cookie",
        "Set `HttpOnly`, unless a script needs it.",
        python=(Setting("httponly SESSION_COOKIE_HTTPONLY", "False"),),
        script=(Setting("httpOnly", "false"),),
    ),
    Rule(
        "page.any-origin",
        "low",
        201,
        "A message is posted to whichever origin the window has",
        "Name the origin that should receive it.",
        script=(Call("*.postMessage", (says((1,), r"^\*$"),)),),
    ),
    Rule(
        "page.node-access",
        "high",
        829,
        "An Electron window lets its pages reach Node",
        "Keep isolation on, and expose what is needed from a preload script.",
        script=(
            Setting("nodeIntegration", "true"),
            Setting("contextIsolation webSecurity", "false"),
        ),
    ),
)
