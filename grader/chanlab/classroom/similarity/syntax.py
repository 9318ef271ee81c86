"""A C file's statements, each in a normal form that the usual disguises leave unchanged.

The form has no comments, layout, casts, braces or names that the file declares. Every loop is one
kind, `i++` is `i += 1`, commutative operands are sorted, and negation is dropped, which makes an
`if` equal to its inverse. A local variable that is used once is replaced by its value.
tree-sitter needs no headers, and parses around a syntax error.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import tree_sitter_c
from tree_sitter import Language, Node, Parser

_C = Language(tree_sitter_c.language())
_NAMING = {"enumerator", "preproc_def", "preproc_function_def"}
_DEEPEST = 60  # levels of nesting that are read; Python's stack would not hold them all
_OWN = "x"  # stands for any name that the author could have chosen
_CONSTANTS = {"null": "0", "false": "0", "true": "1", "sizeof_expression": "sizeof"}
_CONSTANTS |= {"string_literal": "text", "concatenated_string": "text"}
_OPPOSITES = {"!=": "==", "||": "&&", ">=": "<", "<=": ">"}
_COMMUTATIVE = {"==", "&&", "+", "*", "&", "|", "^"}
_LOOPS = {"for_statement", "while_statement", "do_statement"}
_BRANCHES = {"if_statement": "if", "switch_statement": "switch"}
_JUMPS = {"return_statement", "break_statement", "continue_statement", "goto_statement"}
_CONDITIONAL_PARTS = {"preproc_if", "preproc_ifdef", "preproc_else", "preproc_elif", "ERROR"}


@dataclass(frozen=True, slots=True)
class Statement:
    """A simple statement, a struct's field, or the condition of a branch or a loop."""

    form: str
    within: str  # the form of the condition that it depends on, if any
    variables: tuple[str, ...]  # and fields, as the author named them
    lines: range


@dataclass(frozen=True, slots=True)
class Definition:
    """Something at the top level of a file, such as a function or a struct."""

    lines: range
    statements: tuple[Statement, ...]


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _lines(node: Node) -> range:
    return range(node.start_point.row + 1, node.end_point.row + 2)


def _parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _binary(operator: str, left: str, right: str) -> str:
    operator = _OPPOSITES.get(operator, operator)
    if operator == ">":
        operator, left, right = "<", right, left
    if operator in _COMMUTATIVE:
        left, right = sorted([left, right])
    if operator == "==" and "0" in (left, right):
        return right if left == "0" else left
    return f"({left}{operator}{right})"


def _bare(node: Node) -> Node:
    """Without the parentheses, casts and negations around it."""
    while (parts := _parts(node)) and (
        node.type in ("parenthesized_expression", "cast_expression")
        or (node.type == "unary_expression" and node.children[0].type == "!")
    ):
        node = parts[-1]
    return node


def _descendants(root: Node) -> Iterator[Node]:
    """A tree-sitter query would be shorter, but takes quadratic time on a file of errors."""
    pending = [root]
    while pending:
        node = pending.pop()
        pending += node.named_children
        yield node


def _declarator_name(node: Node) -> Node:
    while inner := node.child_by_field_name("declarator"):
        node = inner
    return node


def _declared(root: Node) -> Iterator[str]:
    for node in _descendants(root):
        names = node.children_by_field_name("declarator")
        if node.type in _NAMING or node.child_by_field_name("body"):
            names += node.children_by_field_name("name")
        elif node.type == "parenthesized_declarator":
            names += node.named_children
        yield from (_text(name) for name in names if not name.child_count)


class _Reader:
    def __init__(self, root: Node) -> None:
        self._declared = set(_declared(root))
        self._variables: list[str] = []  # of the statement that is being read
        self._mentions: Counter[str] = Counter()  # of each variable, in the function being read
        self._inlined: dict[str, Node] = {}

    def definition(self, node: Node) -> Definition:
        body = node.child_by_field_name("body")
        inside = _descendants(body) if body else ()
        self._mentions = Counter(_text(one) for one in inside if one.type == "identifier")
        self._inlined = {}
        return Definition(_lines(node), tuple(self._statements(node)))

    def _resolved(self, node: Node) -> Node:
        node = _bare(node)
        while node.type == "identifier" and (value := self._inlined.pop(_text(node), None)):
            node = _bare(value)
        return node

    def _is_temporary(self, node: Node) -> bool:
        """Whether it declares a variable that is used once or never. If so, it is inlined."""
        name, value = _text(_declarator_name(node)), node.child_by_field_name("value")
        if not value or self._mentions[name] not in (1, 2):
            return False
        if self._mentions[name] == 1:
            return _bare(value).type != "call_expression"
        self._inlined[name] = value
        return True

    def _name(self, node: Node, is_called: bool = False) -> str:
        """A syntax error can hide a declaration, so an undeclared variable is nameless too."""
        name = _text(node)
        if name not in self._declared and (is_called or name[:1].isupper()):
            return name
        self._variables.append(name)
        return _OWN

    def _assignment(self, operator: str, target: Node, value: Node, depth: int) -> str:
        value = self._resolved(value)
        if operator == "=" and value.type == "binary_expression":
            sign = _text(value.child_by_field_name("operator"))
            left, *_, right = _parts(value)
            if sign in _COMMUTATIVE and right.text == target.text:
                left, right = right, left
            if left.text == target.text:
                operator, value = f"{sign}=", right
        return f"{self._form(target, depth)}{operator}{self._form(value, depth)}"

    def _form(self, node: Node, depth: int) -> str:
        node, depth = self._resolved(node), depth + 1
        parts, operator = _parts(node), _text(node.child_by_field_name("operator"))
        if depth > _DEEPEST:
            return _OWN
        match node.type, parts:
            case kind, _ if kind in _CONSTANTS:
                return _CONSTANTS[kind]
            case "identifier" | "type_identifier", _:
                return self._name(node)
            case "number_literal" | "char_literal" | "primitive_type", _:
                return _text(node)
            case "field_expression", [*_, field]:
                self._variables.append(f".{_text(field)}")
                return "field"
            case "call_expression", [function, arguments]:
                is_named = function.type == "identifier"
                name = self._name(function, True) if is_named else self._form(function, depth)
                return name + self._form(arguments, depth)
            case "update_expression", [target]:
                return f"{self._form(target, depth)}{operator[0]}=1"
            case "assignment_expression", [target, value]:
                return self._assignment(operator, target, value, depth)
            case "init_declarator", [*_, value]:
                return self._assignment("=", _declarator_name(node), value, depth)
            case "binary_expression", [left, right]:
                return _binary(operator, self._form(left, depth), self._form(right, depth))
        forms = [self._form(part, depth) for part in parts]
        is_unordered = node.type in ("initializer_list", "conditional_expression")
        return f"{operator}({','.join(sorted(forms) if is_unordered else forms)})"

    def _statement(self, word: str, node: Node | None, at: Node, within: str) -> Statement:
        self._variables = []
        form = f"{word} {self._form(node, 0) if node else ''}"
        return Statement(form, within, tuple(dict.fromkeys(self._variables)), _lines(at))

    def _controlled(self, node: Node, within: str, depth: int) -> Iterator[Statement]:
        """A `for` is read as the `while` that it stands for."""
        condition, update = map(node.child_by_field_name, ("condition", "update"))
        start = node.child_by_field_name("initializer")
        if start:
            yield from self._statements(start, within, depth)
        at = condition or node.children[0]
        is_endless = condition and _text(_bare(condition)) in ("1", "true")
        word = _BRANCHES.get(node.type, "loop")
        head = self._statement(word, None if is_endless else condition, at, within)
        yield head
        body = [part for part in _parts(node) if part not in (start, condition, update)]
        for part in filter(None, (*body, update)):
            yield from self._statements(part, head.form, depth)

    def _statements(self, node: Node, within: str = "", depth: int = 0) -> Iterator[Statement]:
        kind, parts, depth = node.type, _parts(node), depth + 1
        if depth > _DEEPEST or (kind == "init_declarator" and self._is_temporary(node)):
            return
        if kind in _LOOPS or kind in _BRANCHES:
            yield from self._controlled(node, within, depth)
        elif kind in _JUMPS:
            yield self._statement(kind, parts[0] if parts else None, node, within)
        elif kind == "field_declaration":
            of_type = node.child_by_field_name("type")
            for _ in node.children_by_field_name("declarator"):
                yield self._statement("field", of_type, node, within)
        elif kind == "init_declarator" or (
            kind.endswith("_expression") and kind != "comma_expression"
        ):
            yield self._statement("", node, node, within)
        else:
            for part in parts:
                yield from self._statements(part, within, depth)


def _top_level(node: Node, depth: int = 0) -> Iterator[Node]:
    for part in _parts(node):
        if part.type in _CONDITIONAL_PARTS and depth < _DEEPEST:
            yield from _top_level(part, depth + 1)
        else:
            yield part


def definitions(source: bytes) -> list[Definition]:
    """Those that hold any statement, in the file's order."""
    root = Parser(_C).parse(b"\n".join(source.splitlines()) + b"\n").root_node
    return [one for one in map(_Reader(root).definition, _top_level(root)) if one.statements]
