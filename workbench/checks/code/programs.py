"""Finds the Python in a reply, and completes a function from its prompt."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator

from workbench.checks.extract import final

_LANGUAGES = ("", "py", "python", "python3")
_DEFINES = re.compile(r"^(?:def|class|async def|import [\w.]+|from [\w.]+ import) ?", re.MULTILINE)
_TAGGED = re.compile(r"<code>(.*?)</code>|\[(?:PYTHON|BEGIN)\](.*?)(?:\[/PYTHON\]|\Z)", re.DOTALL)
_TOP_LEVEL = re.compile(r"\n(?=\S)")
_MOST_CUTS = 40


def parsed(source: str) -> ast.Module:
    """The source's tree. It is compiled too, though never run here, since parsing alone allows a stray `return`."""
    with warnings.catch_warnings(action="ignore"):
        try:
            compile(source, "<reply>", "exec", dont_inherit=True)
            return ast.parse(source)
        except (ValueError, RecursionError, MemoryError):
            raise SyntaxError("it is nested too deeply, or holds a null") from None


def parsed_or_none(source: str) -> ast.Module | None:
    try:
        return parsed(source)
    except SyntaxError:
        return None


def functions(tree: ast.Module) -> list[str]:
    return [each.name for each in tree.body if isinstance(each, ast.FunctionDef)]


def stub(prompt: str) -> str:
    """The code that a prompt gives to be completed, if it ends in a function with no body."""
    blocks = [body for language, body in final.fenced(prompt) if language in _LANGUAGES]
    start = _DEFINES.search(prompt)
    for code in map(str.rstrip, (prompt, *blocks[-1:], prompt[start.start() :] if start else "")):
        tree = parsed_or_none(code) or (parsed_or_none(f"{code}\n    ...") if code.endswith(":") else None)
        last = tree.body[-1] if tree and tree.body else None
        if isinstance(last, ast.FunctionDef) and all(isinstance(each, ast.Expr | ast.Pass) for each in last.body):
            return code
    return ""


def program(text: str, given: str) -> ast.Module | None:
    """The reply's definitions after the `given` stub, or None if it has no code. Broken code raises SyntaxError."""
    code, is_marked = _code_in(text)
    head = parsed_or_none(given) or parsed_or_none(f"{given}\n    ...") or ast.Module([], [])
    wanted = functions(head)[-1:]
    if wanted and not re.search(rf"^def {wanted[0]}\b", code, re.MULTILINE) and (whole := _completed(given, code)):
        return _without_demonstration(whole)
    start = _DEFINES.search(code)
    tree = parsed_or_none(code) or (_longest_start(code[start.start() :]) if start else None)
    if tree and (
        is_marked or functions(tree) or any(isinstance(each, ast.Assign | ast.ClassDef) for each in tree.body)
    ):
        return _without_demonstration(ast.Module([*head.body, *tree.body], []))
    is_code = is_marked or code.startswith(("def ", "return ")) or (wanted and re.search(r"^ +return\b", code, re.M))
    return parsed(f"{given}\n    {code}" if wanted and not start else code) if is_code else None


def _code_in(text: str) -> tuple[str, bool]:
    """The code, and whether the reply marked it as such."""
    before, fence, _ = text.partition("```")
    # A prompt that opens the fence leaves the reply only its closing one.
    if fence and (_DEFINES.match(before) or re.search(r"^ *return\b", before, re.MULTILINE)):
        return before.rstrip(), False
    blocks = [body for language, body in final.fenced(text) if language in _LANGUAGES]
    blocks = [textwrap.dedent(each).strip("\n") for each in blocks or map("".join, _TAGGED.findall(text))]
    defining = [each for each in blocks if _DEFINES.search(each)]
    chosen = [each for each in defining if parsed_or_none(each)] or defining or blocks[:1]
    return ("\n".join(chosen), True) if chosen else (text, False)


def _completed(given: str, body: str) -> ast.Module | None:
    """The stub with this body. Its first line may have lost its indentation, or all of them theirs."""
    if _DEFINES.match(body) and (whole := parsed_or_none(body)) and functions(whole):
        return None  # a program of its own, whose function has another name
    for indented in (f"    {body}", textwrap.indent(body, "    "), textwrap.indent(f"  {body}", "  ")):
        if tree := _longest_start(f"{given}\n{indented}", len(given) + 1):
            own = [each for each in ast.walk(tree) if getattr(each, "lineno", 0) > given.count("\n") + 1]
            if any(isinstance(each, ast.Return | ast.Yield | ast.Raise | ast.Assign | ast.Call) for each in own):
                return tree
    return None


def _longest_start(code: str, keep: int = 0) -> ast.Module | None:
    """The code without any prose or half-written function that follows it."""
    return next(filter(None, map(parsed_or_none, _starts(code, keep))), None)


def _starts(code: str, keep: int) -> Iterator[str]:
    yield code
    for cut in reversed(list(_TOP_LEVEL.finditer(code, keep))[-_MOST_CUTS:]):
        before, rest = code[: cut.start()], code[cut.end() :]
        # What follows a cut must begin anew, or broken code would be cut back to a part that parses.
        if re.search(r"^ +(?:return|yield)\b", before[keep:], re.MULTILINE) and (
            before.endswith("\n") or rest[:3] == "def"
        ):
            yield before


def _without_demonstration(tree: ast.Module) -> ast.Module:
    """The tree without the calls, prints and tests that show its definitions off."""
    defined = set(functions(tree))

    def is_shown(statement: ast.stmt) -> bool:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            return False
        names = {each.id for each in ast.walk(statement) if isinstance(each, ast.Name)}
        is_set_up = isinstance(statement, ast.Assign) and _is_used(statement, tree)
        return isinstance(statement, ast.Assert) or (
            bool(names & {"print", "input", "__name__", *defined}) and not is_set_up
        )

    return ast.Module([each for each in tree.body if not is_shown(each)], [])


def _is_used(assignment: ast.Assign, tree: ast.Module) -> bool:
    """Whether it sets a name that a function reads from outside, or gives a function a second name."""
    targets = {each.id for target in assignment.targets for each in ast.walk(target) if isinstance(each, ast.Name)}
    inner = [each for function in tree.body if isinstance(function, ast.FunctionDef) for each in ast.walk(function)]
    local = {each.arg for each in inner if isinstance(each, ast.arg)}
    local |= {each.id for each in inner if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
    is_read = any(isinstance(each, ast.Name) and each.id in targets - local for each in inner)
    return is_read or isinstance(assignment.value, ast.Name | ast.Lambda)
