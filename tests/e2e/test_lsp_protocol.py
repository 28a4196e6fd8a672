"""The server's life cycle, and that neither malformed messages nor half-typed files stop it."""

import json
import subprocess

import pytest

from editing import position_of, server  # noqa: F401
from harness import FLEETC
from lsp_client import framed

FILE = "untitled:1"


def message(method, params=None, **more):
    return framed(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode())


def change(version, text):
    return message("textDocument/didChange", {"textDocument": {"uri": FILE, "version": version}, "contentChanges": [{"text": text}]})


def replay(tmp_path, *stream):
    """The exit status, and the server's messages, for a stream that is all there from the start."""
    (tmp_path / "stream").write_bytes(b"".join(stream))
    with open(tmp_path / "stream", "rb") as input:
        result = subprocess.run([FLEETC, "lsp", "--stdio"], stdin=input, capture_output=True, timeout=60)
    assert result.stderr == b""
    return result.returncode, [json.loads(part.partition(b"\r\n\r\n")[2]) for part in result.stdout.split(b"Content-Length")[1:]]


def test_requests_outside_the_life_cycle_are_refused(tmp_path):
    methods = ["shutdown", "initialize", "initialize", "no/such", "shutdown", "textDocument/hover"]
    status, replies = replay(tmp_path, *(message(m, {}, id=f"r{i}") for i, m in enumerate(methods)), message("exit"))
    assert [reply["id"] for reply in replies] == [f"r{i}" for i in range(len(methods))]
    assert [reply.get("error", {}).get("code") for reply in replies] == [-32002, None, -32600, -32601, None, -32600]
    assert status == 0


@pytest.mark.parametrize("end", [message("exit"), b"", b"Content-Length: 99\r\n\r\n{"])
def test_ending_without_shutdown_is_a_failure(tmp_path, end):
    assert replay(tmp_path, message("initialize", {}, id=1), end)[0] == 1


def test_of_edits_that_wait_together_only_the_last_is_diagnosed(tmp_path):
    opening = message("textDocument/didOpen", {"textDocument": {"uri": FILE, "version": 0, "text": ""}})
    _, replies = replay(tmp_path, message("initialize", {}, id=1), opening, *(change(v, "pool {") for v in (1, 2, 3)))
    assert [reply["params"]["version"] for reply in replies[1:]] == [3]


MALFORMED = {
    "not-json": (framed(b"{oops"), -32700),
    "empty": (framed(b""), -32700),
    "not-utf8": (framed(b'{"method": "\xff"}'), -32700),
    "deep": (framed(b"[" * 500_000 + b"]" * 500_000), -32700),
    "wide": (framed(b"[" + b"0," * 1_000_001 + b"0]"), -32700),
    "batch": (framed(b"[]"), -32600),
    "scalar": (framed(b"7"), -32600),
    "no-method": (framed(b'{"id": 1}'), -32600),
    "object-id": (message("shutdown", id={}), -32600),
    "no-params": (message("textDocument/hover", id=-1), -32602),
    "negative": (message("textDocument/hover", {"textDocument": {"uri": FILE}, "position": {"line": -1, "character": 0}}, id=-1), -32602),
    "too-long": (b"Content-Length: 99999999999\r\n\r\n{}", -32600),
    "length-too-small": (b'Content-Length: 3\r\n\r\n{"method": "x"}', -32700),
    "length-no-number": (b"Content-Length: -5\r\n\r\n{}", None),
    "no-length": (b"Content-Type: x\r\n\r\n{}", None),
    "endless-header": (b"x" * 3_000_000, None),
    "stray-response": (framed(b'{"id": 5, "result": null}'), None),
    "unknown-notification": (message("$/what"), None),
    "bad-open": (message("textDocument/didOpen", {"textDocument": {"uri": 7}}), None),
}  # fmt: skip


@pytest.mark.parametrize("name", MALFORMED)
def test_a_malformed_message_costs_only_itself(server, name):
    data, code = MALFORMED[name]
    server.open(FILE, "site s")
    server.write(data)
    assert [symbol["name"] for symbol in server.ask("documentSymbol", FILE)] == ["s"]
    assert [reply["error"]["code"] for reply in server.received if "error" in reply] == ([code] if code else [])


def test_headers_may_vary_and_arrive_in_pieces(server):
    body = b'{"id": "x", "method": "textDocument/documentSymbol", "params": {"textDocument": {"uri": "file:///closed"}}}'
    for byte in b"content-length:%d\nContent-Type: application/vscode-jsonrpc; charset=utf-8\r\n\r\n%s" % (len(body), body):
        server.write(bytes([byte]))
    assert server.wait_for(lambda reply: reply.get("id") == "x")["result"] is None


@pytest.mark.parametrize(
    "lost",
    [
        change(2, "site  new \ud83d"),
        message("textDocument/didChange", {"textDocument": {"uri": FILE}, "contentChanges": [{"range": {}, "text": "x"}]}),
    ],
    ids=["half-a-character", "a-range"],
)
def test_after_a_lost_edit_no_stale_text_is_written_back(server, lost):
    server.open(FILE, "site  old")
    server.write(lost)
    assert "is out of sync" in server.call("textDocument/formatting", {"textDocument": {"uri": FILE}})["error"]["message"]
    server.edit(FILE, "site  new")
    assert server.ask("formatting", FILE)[0]["newText"] == "site new\n"


def test_a_limit_is_a_diagnostic(server):
    assert [found["code"] for found in server.open(FILE, "pool p { nodes = n[1-9999999] }\nlabel l { nodes = n1 }")] == ["limit"]
    assert server.ask("hover", FILE, position={"line": 1, "character": 19}) is None
    assert [found["code"] for found in server.edit(FILE, "let x = " + "[" * 100)] == ["limit"]


FLEET = """let gpus = [1, 8]  # é🚀
machine m { like = aws.p5.48xlarge, devices = { a/b = 1 } }
for n in ${gpus} {
  pool p${n} { machine = m, slice = ${n}/8, nodes = n${n}_[0-3], labels = [l, "p ${n}"] }
}
drain n1_0 { reason = "x" }
quota q { pools = p*, gpus = 80 }
job j { runs-on = [l, linux], gpus = 1 }
peak k { jobs = j }
"""


@pytest.mark.parametrize("rest", ["", FLEET[FLEET.index("\ndrain") :]], ids=["at-the-end", "in-the-middle"])
def test_every_request_is_answered_after_every_keystroke(server, rest):
    server.open(FILE, "")
    for length in range(len(FLEET) + 1):
        server.edit(FILE, FLEET[:length] + rest)
        position = position_of(FLEET, length)
        for feature in ("completion", "hover", "definition", "references", "documentSymbol", "formatting"):
            server.ask(feature, FILE, position=position)
    assert not [reply for reply in server.received if reply.get("method") == "window/showMessage"]
    assert server.edit(FILE, FLEET) == []
    assert server.ask("hover", FILE, position={"line": 2**40, "character": 2**40}) is None
