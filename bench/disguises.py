"""Mechanical disguises of C source, as a student who copies might make them. They are not compiled.

Each takes and returns the text of a file. LEVELS applies more and more of them.
"""

import re
from collections.abc import Callable, Iterator
from itertools import count, pairwise
from random import Random

import tree_sitter_c
from tree_sitter import Language, Node, Parser

type Disguise = Callable[[str, Random], str]

_PARSER = Parser(Language(tree_sitter_c.language()))
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "==": "==", "!=": "!="}


def _nodes(node: Node) -> Iterator[Node]:
    yield node
    for child in node.children:
        yield from _nodes(child)


def _source(node: Node) -> str:
    return (node.text or b"").decode()


def _rewritten(source: str, rule: Callable[[Node, list[str]], str | None]) -> str:
    """From the leaves up. `rule` gets a node and the new text of each of its children."""

    def text(node: Node) -> str:
        parts = [text(child) for child in node.children]
        if (new := rule(node, parts)) is not None:
            return new
        if not parts or node.type.endswith("_literal") or node.type == "preproc_include":
            return _source(node)
        is_block = node.type in ("translation_unit", "compound_statement", "field_declaration_list")
        if node.type.startswith("preproc_"):
            return "\n" + " ".join(parts).replace(" (", "(", "function" in node.type) + "\n"
        return ("\n" if is_block else " ").join(parts)

    bare = re.sub(r'("(?:\\.|[^"\\\n])*")|//.*|/\*[\s\S]*?\*/', r"\1", source)
    return text(_PARSER.parse(bare.encode()).root_node)


def rename(source: str, random: Random) -> str:
    """Everything that the file declares, even what its header names too. Comments go."""
    nodes = list(_nodes(_PARSER.parse(source.encode()).root_node))
    declared = (one for node in nodes for one in node.children_by_field_name("declarator"))
    names = {_source(one): f"v{random.getrandbits(30)}" for one in declared if not one.children}
    return _rewritten(source, lambda node, parts: names.get(_source(node)))


def _are_independent(first: str, second: str) -> bool:
    """They have no jump or name in common, and one of them calls nothing but an allocator."""
    both = [first, second]
    for base in re.findall(r"(\w+) -> ", first + second):
        if not re.search(rf"\b{base}\b(?! ->)", first + second):  # only its fields are used
            both = [one.replace(f"{base} -> ", "") for one in both]
    if any(re.search(r"[{}]\s*$|\b(return|break|continue|goto|if|while|for)\b", s) for s in both):
        return False
    names = [set(re.findall(r"[a-z]\w*", one)) - {"int", "bool", "chan_make"} for one in both]
    calls = [re.search(r"\b(?!chan_make|calloc|malloc|free)\w+ \(", one) for one in both]
    return not names[0] & names[1] and not all(calls) and "mutex" not in first + second


def reorder(source: str, random: Random) -> str:
    """Functions, declarations, fields, and neighbouring statements that are independent."""

    def rule(node: Node, parts: list[str]) -> str | None:
        if node.type == "translation_unit":
            pieces = re.sub(r"\0;", ";", "\0".join(parts)).split("\0")
            return "\n".join(random.sample(pieces, len(pieces)))
        if node.type == "field_declaration_list":
            return "\n".join(["{", *random.sample(parts[1:-1], len(parts) - 2), "}"])
        if node.type == "compound_statement":
            for a, b in pairwise(range(1, len(parts) - 1)):
                if _are_independent(parts[a], parts[b]):
                    parts[a], parts[b] = parts[b], parts[a]
            return "\n".join(parts)
        return None

    return _rewritten(source, rule)


def respell(source: str, random: Random) -> str:
    """Increments, comparisons, loops and branches are written in another way."""

    def rule(node: Node, parts: list[str]) -> str | None:
        is_statement = node.parent and node.parent.type.endswith("_statement")
        match node.type, parts:
            case "update_expression", [name, "++" | "--" as sign] if is_statement:
                ways = [f"{sign}{name}", f"{name} {sign[0]}= 1", f"{name} = {name} {sign[0]} 1"]
                return random.choice(ways)
            case "binary_expression", [left, sign, right] if sign in _MIRRORED:
                return f"{right} {_MIRRORED[sign]} {left}"
            case "unary_expression", ["!", operand]:
                return f"({operand} == 0)"
            case "if_statement", [_, condition, then, otherwise]:
                return f"if (!{condition}) {{ {otherwise.removeprefix('else')} }} else {{ {then} }}"
            case "while_statement", [_, condition, body]:
                return f"for (; {condition};) {{ {body} }}"
            case "for_statement", [_, _, start, condition, ";", update, _, body] if (
                "continue" not in body
            ):
                return f"{{ {start} while ({condition}) {{ {body} {update}; }} }}"
            case "null", _:
                return "nullptr"
        return None

    return _rewritten(source, rule)


def pad(source: str, random: Random) -> str:
    """A useless statement follows one in four."""
    numbers = count()

    def rule(node: Node, parts: list[str]) -> str | None:
        if node.type != "compound_statement":
            return None
        for at in range(1, len(parts) - 1):
            if random.random() < 0.25:
                parts[at] += f"\nint unused{next(numbers)} = {random.randrange(99)};"
        return "\n".join(parts)

    return _rewritten(source, rule)


def restructure(source: str, random: Random) -> str:
    """Half of the conditions and results go through a variable, and locks through wrappers."""
    numbers = count()

    def rule(node: Node, parts: list[str]) -> str | None:
        name = f"value{next(numbers)}"
        match node.type, parts:
            case "if_statement", [_, condition, *rest] if random.random() < 0.5:
                return f"{{ bool {name} = {condition};\nif ({name}) {' '.join(rest)} }}"
            case "return_statement", [_, value, _] if random.random() < 0.5:
                return f"{{ long {name} = {value};\nreturn {name}; }}"
        return None

    source = re.sub(r"\bmutex_(lock|unlock)\b", r"my_\1", _rewritten(source, rule))
    wrapper = "static void my_{0}(Mutex *mu) {{ mutex_{0}(mu); }}\n"
    used = [verb for verb in ("lock", "unlock") if f"my_{verb}" in source]
    return "".join(map(wrapper.format, used)) + source


LEVELS: dict[str, tuple[Disguise, ...]] = {
    "renamed": (rename,),
    "and reordered": (rename, reorder),
    "and respelt": (rename, reorder, respell),
    "and padded": (rename, reorder, respell, pad),
    "and restructured": (rename, reorder, respell, pad, restructure),
}


def disguised(source: str, level: str, seed: int = 0) -> str:
    random = Random(seed)
    for disguise in LEVELS[level]:
        source = disguise(source, random)
    return source
