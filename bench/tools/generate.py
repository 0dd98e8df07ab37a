"""Write one random program as main.sec, main.c and main.go. All three exit with the same checksum.

    generate.py functions|function LINES FOLDER
"""
import re
import sys
from itertools import count
from pathlib import Path
from random import choice, choices, randint, randrange, sample, seed, triangular

LIMIT = 1 << 24  # nothing that is stored, passed or returned is larger in magnitude
SERIAL = count()  # keeps the names of temporaries apart
TYPES = ("type Item struct {\n    weight: int64,\n    count: int32,\n}\n\ntype State struct {\n"
         "    sum: int64,\n    level: int64,\n    cells: int32[64],\n    items: Item[16],\n}\n\n")
# The program is generated in Sec. These rewrites, in this order, give its twins.
TO_C = {r"type (\w+) struct ({[^}]*})": r"typedef struct \2 \1", r"^ +(\w+): (\w+)(.*),": r"    \2 \1\3",
        r"fn (.*) (\w+) {": r"\2 \1 {", r"s: ref mut State": "State *s", r"ref mut ": "&", r"\bs\.": "s->",
        r"let mut (\w+): (\w+)": r"\2 \1 = {0};", r"(\w+): int64": r"int64 \1", r"let (mut )?(\w+) :=": r"int64 \2 =",
        r"for (\w+) in 0\.\.<(\w+)": r"for (int64 \1 = 0; \1 < \2; \1++)", r"\b(if|while|switch) (.*) {": r"\1 (\2) {",
        r"(case [1-9]|default)": r"break; \1", r"(case \d+),": r"\1: case", r"\b(int\d*)(\.Wrap)?\(": r"(\1)(",
        r"\bint\d+": r"\g<0>_t", r"[^{}:;\n]$|(?<=\w)(?= }$)": r"\g<0>;", r":$": ":;", r"\A": "#include <stdint.h>\n"}
TO_GO = {r"^ +(\w+): (\w+)(.*),": r"    \1 \3\2", r"main\(\) int": "main()", r"^fn": "func", r": ref mut ": " *",
         r"let mut (\w+): ": r"var \1 ", r": int64": " int64", r"ref mut ": "&", r"let (mut )?": "", "while": "for",
         "in 0..<": ":= range ", ".Wrap": "", "return (int.*)": r"os.Exit(\1)", r"\A": 'package main\nimport "os"\n'}


def expression(names: list[str], depth: int) -> tuple[str, int]:
    """Return an int64 expression that cannot overflow, and a bound on its magnitude."""
    if depth == 0:
        at = choice(names)
        return choice([at] * 9 + ["s.level", f"int64(s.cells[{at} & 63])", f"s.items[{at} & 15].weight"]), LIMIT
    (a, m), (b, n), k = expression(names, depth - 1), expression(names, randrange(depth)), randint(3, 999)
    unary = [(f"{a} * {k}", m * k), (f"{a} + {k}", m + k), (f"{a} / {k % 13 + 2}", m), (f"{a} >> {k % 5 + 1}", m)]
    binary = [(f"{a} {choice('+-+-^^|&')} {b}", 2 * max(m, n))] * 4 + [(f"{a} * {b}", m * n)]
    return choice([(f"({text})", bound) for text, bound in unary + binary * (a != b) if bound < 1 << 60])


def value(names: list[str], old: str = "") -> str:
    """Return an expression within LIMIT. It takes in the old value, so that no earlier store is dead."""
    text, bound = expression([name for name in names if name != old], choice([1, 1, 2]))
    cut = choice([f"% {randrange(1001, LIMIT, 2)}", "& 0xFFFFFF", "& 0xFFFFF", "& 0xFFFF"])
    return f"({old} {choice('++-^')} {text}) {cut}" if old else f"{text} {cut}" if bound > LIMIT else text[1:-1]


def condition(names: list[str]) -> str:
    a, b = sample(names, 2)
    test = f"{expression([a], 1)[0]} {choice(['<', '<=', '>', '>='])} {b}"
    return choice([test, f"({a} & {choice('1268')}) == 0", f"{a} % {choice('357')} != 0 {choice('&|') * 2} {test}"])


def call(callee: int, names: list[str], target: str, result: str) -> list[str]:
    arguments = ", ".join([value(names), *choices(names, k=1 + callee % 3)])
    return [f"let {result} := F{callee}({arguments}, s)", f"{target} = ({target} + {result}) % 1000003"]


def indent(lines: list[str]) -> list[str]:
    return ["    " + line for line in lines]


def block(names: list[str], targets: list[str], callees: list[int], size: int, depth: int) -> list[str]:
    """Return `size` lines of statements that read `names` and change `targets` or the state."""
    def inner(most: int, *more: str) -> list[str]:
        return indent(block([*names, *more], targets, callees, randint(1, most), depth + 1))
    lines: list[str] = []
    while (room := size - len(lines)) > 0:
        target, at, new = choice(targets), choice(names), f"t{next(SERIAL)}"
        kinds = ["set", "set", "store"] + ["call"] * (room > 1 and callees != []) + ["if"] * 2 * (room > 2)
        kind = choice(kinds + (["else", "for", "scan", "while"] * (room > 6) + ["switch"] * (room > 15)) * (depth < 3))
        if kind == "set":
            lines += [f"{target} = {value(names, target)}"]
        elif kind == "store":
            field = choice(["s.level", f"s.items[{at} & 15].weight"])
            cell = choice([f"s.cells[{at} & 63]", f"s.items[{at} & 15].count"])
            narrowed = value(names, f"int64({cell})")
            lines += sample([f"{field} = {value(names, field)}", f"{cell} = int32.Wrap({narrowed})"], 1)
        elif kind == "call":
            lines += call(choice(callees), names, target, new)
        elif kind in ("if", "else"):
            otherwise = ["} else {", *inner((room - 3) // 2)] if kind == "else" else []
            lines += [f"if {condition(names)} {{", *inner(min(room - 2 - len(otherwise), 12)), *otherwise, "}"]
        elif kind == "for":
            lines += [f"let n{new} := ({at} & 7) + 1", f"for {new} in 0..<n{new} {{",
                      f"    {target} = ({target} + {new} * {at}) & 0xFFFFFF", *inner(room - 4, new), "}"]
        elif kind == "scan":
            lines += [f"for {new} in 0..<{randint(4, 16)} {{", f"    let e{new} := int64(s.items[{new}].count)",
                      f"    if e{new} > {at} {{ {choice(['break', 'continue'])} }}", *inner(room - 4, "e" + new), "}"]
        elif kind == "while":
            lines += [f"let mut {new} := {at} & 1023", f"while {new} > {randint(0, 9)} {{", *inner(room - 4, new),
                      f"    {new} /= {randint(3, 7)}", "}"]
        else:
            labels = ["case 0", "case 1, 2", *(f"case {n}" for n in range(3, randint(4, 7))), "default"]
            cases = [line for label in labels for line in [label + ":", *inner(min((room - 2) // len(labels) - 1, 6))]]
            lines += [f"switch {at} & 7 {{", *indent(cases), "}"]
    return lines


def program(lines: int) -> list[str]:
    """Return the functions, callees first. Leaves are called anywhere, and every function once for certain."""
    functions: list[str] = []
    leaves: list[int] = []
    waiting: list[int] = []  # those that have no certain caller yet
    while lines > 75 or not functions:
        index, leaf = len(functions), not leaves or randrange(10) < 3
        size = randint(5, 12) if leaf else int(triangular(16, 80, 16))
        inputs, targets = list("abcd"[:2 + index % 3]), [f"v{n}" for n in range(1 + size // 14)]
        body, total = [f"let mut {name} := {value(inputs)}" for name in targets], " + ".join(targets)
        for _ in range(randint(1, 3) if len(waiting) > 40 and not leaf else 0):
            body += call(waiting.pop(0), inputs + targets, choice(targets), f"r{len(body)}")
        body += block(inputs + targets, targets, [] if leaf else leaves, size - 4 - len(body), 0)
        body += [f"s.sum = (s.sum * 31 + {total}) % 1000003", f"return ({total} + s.sum) % {randrange(1001, LIMIT, 2)}"]
        header = f"fn F{index}({''.join(name + ': int64, ' for name in inputs)}s: ref mut State) int64 {{"
        functions.append("\n".join([header, *indent(body), "}\n\n"]))
        leaves, waiting, lines = leaves + [index] * leaf, waiting + [index], lines - size - 1
    calls = [f"total = F{n}({'total, ' * (1 + n % 3)}{n + 1000}, ref mut state)" for n in waiting]
    body = ["let mut state: State", "let mut total := state.sum + 12345", "for turn in 0..<3 {",
            *indent(["state.cells[turn] ^= 5", *calls]), "}", "return int.Wrap((total & 0xFFFFFF) % 100)"]
    return [*functions, "\n".join(["fn main() int {", *indent(body), "}\n"])]


def one_function(lines: int) -> list[str]:
    """Return a program that is nearly all one function."""
    inputs, targets = ["a", "b"], [f"v{n}" for n in range(8)]
    body = [f"let mut {name} := {value(inputs)}" for name in targets]
    while len(body) < lines:
        body += block(inputs + targets, targets, [], randint(16, 80), 0)
    body += [f"return ({' + '.join(targets)} + s.level) & 0xFFFFFF"]
    entry = ["let mut state: State", "let first := F(1, 2, ref mut state)", "return int.Wrap(F(first, 3, ref mut state) % 100)"]
    return ["\n".join([header, *indent(text), "}\n"])
            for header, text in [("fn F(a: int64, b: int64, s: ref mut State) int64 {", body), ("fn main() int {", entry)]]


def main() -> None:
    shape, lines, folder = sys.argv[1:]
    seed(1)
    text = TYPES + "".join({"functions": program, "function": one_function}[shape](int(lines)))
    Path(folder, "main.sec").write_text("module main\n\n" + text)
    for name, rules in ("main.c", TO_C), ("main.go", TO_GO):
        twin = text
        for pattern, replacement in rules.items():
            twin = re.sub(pattern, replacement, twin, flags=re.MULTILINE)
        Path(folder, name).write_text(twin)


if __name__ == "__main__":
    main()
