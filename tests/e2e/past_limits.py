"""Fleets that pass a limit. The tests check that each is refused, and the benchmark times that."""

MIB = 1 << 20
TEN = "let ten = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]\n"


def loops(depth, body):
    return TEN + "".join(f"for i{n} in ${{ten}} {{\n" for n in range(depth)) + body + "\n}" * depth


def turn(depth):
    return "".join(f"${{i{n}}}" for n in range(depth))


def chain(length, first, step):
    return first + "\n" + "".join(step.replace("PREVIOUS", f"x{n}").replace("THIS", f"x{n + 1}") + "\n" for n in range(length))


def backwards(text):
    return "\n".join(reversed(text.splitlines()))


PAST_A_LIMIT = {
    "file size": lambda: "#" * (64 * MIB + 1),
    "syntax": lambda: "let x = [" + "a," * (30 * MIB) + "]",
    "syntax errors": lambda: "=\n" * (10 * MIB),
    "nested lists": lambda: "let x = " + "[" * 65 + "]" * 65,
    "unclosed nesting": lambda: "let x = " + "{ a = " * 500_000,
    "nested loops": lambda: "".join(f"for i{n} in [1] {{ " for n in range(65)) + "}" * 65,
    "let chain": lambda: chain(65, "let x0 = 1", "let THIS = ${PREVIOUS}"),
    "let chain backwards": lambda: backwards(chain(50_000, "let x0 = 1", "let THIS = ${PREVIOUS}")),
    "like chain": lambda: chain(65, "pool x0", "pool THIS { like = PREVIOUS }"),
    "like chain backwards": lambda: backwards(chain(50_000, "pool x0", "pool THIS { like = PREVIOUS }")),
    "doubling text": lambda: chain(60, "let x0 = abcdefgh", "let THIS = ${PREVIOUS}${PREVIOUS}"),
    "doubling list": lambda: chain(60, "let x0 = []", "let THIS = [${PREVIOUS}, ${PREVIOUS}]") + "pool p { labels = ${x60} }",
    "doubling loop": lambda: chain(60, "let x0 = [a]", "let THIS = [${PREVIOUS}, ${PREVIOUS}]") + "for i in ${x60} {}",
    "long text in a loop": lambda: f"let long = {'a' * 900_000}\n" + loops(5, f'pool p{turn(5)} {{ description = "${{long}}" }}'),
    "long text inherited": lambda: f"pool a {{ group = {'a' * 900_000} }}\n" + loops(5, f"pool p{turn(5)} {{ like = a }}"),
    "long text in every comment": lambda: f"pool a {{ nodes = n[1-99999], name-labels = true, description = {'a' * 900_000} }}\nemit actionlint {{ path = a }}",
    "empty loops": lambda: loops(12, ""),
    "pools": lambda: loops(7, f"pool p{turn(7)} {{ machine = aws.m5.large }}"),
    "errors": lambda: loops(6, f"pool p{turn(6)} {{ machine = aws.m5.{turn(6)} }}"),
    "range of billions": lambda: "for i in ${1..5000000000} { pool p${i} }",
    "long range": lambda: "for i in ${1..2000000} {}",
    "nested ranges": lambda: "for a in ${1..9999} { for b in ${1..9999} { if ${a * b % 7 == 9} {} } }",
    "nested parentheses": lambda: "let x = ${" + "(" * 500_000 + "}",
    "nested negations": lambda: "let x = ${" + "!" * 500_000 + "true}",
    "nested conditionals": lambda: "let x = ${" + "true ? 1 : " * 50_000 + "1}",
    "expression chain": lambda: backwards(chain(63, "let x0 = 1", "let THIS = ${" + "(0 + " * 60 + "PREVIOUS" + ")" * 60 + "}")),
    "long expression in a loop": lambda: loops(6, "let x = ${1" + " + 1" * 9999 + "}"),
    "overflow": lambda: chain(60, "let x0 = 2", "let THIS = ${PREVIOUS * PREVIOUS}"),
    "module chain": lambda: chain(65, "module x0() {}", "module THIS() { use PREVIOUS }") + "use x65",
    "doubling modules": lambda: chain(60, "module x0() {}", "module THIS() { use PREVIOUS use PREVIOUS }") + "use x60",
    "doubling replace": lambda: chain(9, "let x0 = aa", "let THIS = ${replace(PREVIOUS, 'a', PREVIOUS)}"),
    "one hostlist": lambda: "pool p { nodes = n[0-2000000] }",
    "hostlist product": lambda: "pool p { nodes = n" + "[0-9999]x" * 8 + " }",
    "hostlist number": lambda: "pool p { nodes = n[0-99999999999999999999] }",
    "nodes": lambda: loops(1, "pool p${i0} { nodes = n${i0}_[0-999999] }"),
    "scattered nodes": lambda: loops(1, "pool p${i0} { nodes = n${i0}_[0-999999]-gpu0 }"),
    "expanded names": lambda: "pool p { nodes = n[0-9]x1 }\n" + loops(4, "drain n[0-999999]x1 { reason = r }"),
    "matches": lambda: loops(4, f"pool x{turn(4)}\nlabel l{turn(4)} {{ pools = *x*{turn(1)}*${{i1}}*${{i2}}*${{i3}}* }}"),
    "carriers": lambda: loops(4, f"pool p{turn(4)}\nlabel l{turn(4)} {{ pools = * }}"),
    "routes": lambda: loops(4, f"pool p{turn(4)} {{ max = 1 }}\njob j{turn(4)} {{ runs-on = self-hosted, group = g{turn(4)} }}"),
    "output": lambda: "pool p { nodes = node_[1-2000000] }\n" + loops(3, f"label l{turn(3)} {{ pools = p }}") + "\nemit inferencemax { path = m }",
    "number": lambda: "pool p { max = 99999999999999999999 }",
    "arithmetic": lambda: "machine m { cpus = 999999999999 }\npool p { machine = m, max = 999999999999 }\nquota q { cpus = 1 }",
}
