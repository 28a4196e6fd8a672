"""A small client of `fleetc lsp`, for tests and benchmarks. It needs nothing but the standard library."""

import json
import os
import select
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

Message = dict[str, Any]


def framed(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def uri_of(file: Path | str) -> str:
    """A string is a URI already."""
    return file if isinstance(file, str) else file.as_uri()


class LanguageServer:
    """`with LanguageServer(program) as server:` starts the server, and at the end checks that it stops cleanly."""

    def __init__(self, program: Path | str, capabilities: Message | None = None, **options: Any) -> None:
        self.process = subprocess.Popen([program, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)
        self.client_capabilities = capabilities or {}
        # What an editor would show now, by URI.
        self.diagnostics: dict[str, list[Message]] = {}
        self.received: list[Message] = []
        self._unread = bytearray()
        self._serial = 0

    def __enter__(self) -> "LanguageServer":
        result = self.request("initialize", {"processId": None, "capabilities": self.client_capabilities})
        self.capabilities = result["capabilities"]
        self.notify("initialized", {})
        return self

    def __exit__(self, failure: type | None, *_: object) -> None:
        with self.process:
            try:
                if failure is None:
                    self.request("shutdown")
                    self.notify("exit")
                    assert self.process.wait(timeout=60) == 0
            finally:
                self.process.kill()

    def write(self, data: bytes) -> None:
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def notify(self, method: str, params: Any = None, **more: Any) -> None:
        self.write(framed(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()))

    def call(self, method: str, params: Any = None) -> Message:
        """The whole response, which may hold an error."""
        self._serial += 1
        self.notify(method, params, id=self._serial)
        return self.wait_for(lambda message: message.get("id") == self._serial)

    def request(self, method: str, params: Any = None) -> Any:
        response = self.call(method, params)
        assert "error" not in response, response
        return response["result"]

    def settle(self) -> None:
        """Returns once everything sent so far has had its effect."""
        self.call("$/settle")

    def open(self, file: Path | str, text: str) -> list[Message]:
        """Returns the file's diagnostics."""
        return self._send_text("textDocument/didOpen", file, {"languageId": "fleet", "text": text}, {})

    def edit(self, file: Path | str, text: str) -> list[Message]:
        """Replaces the text, and returns as soon as that version's diagnostics arrive."""
        return self._send_text("textDocument/didChange", file, {}, {"contentChanges": [{"text": text}]})

    def close(self, file: Path | str) -> None:
        self.notify("textDocument/didClose", {"textDocument": {"uri": uri_of(file)}})

    def ask(self, feature: str, file: Path | str, **params: Any) -> Any:
        return self.request(f"textDocument/{feature}", {"textDocument": {"uri": uri_of(file)}, **params})

    def wait_for(self, wanted: Callable[[Message], bool]) -> Message:
        while True:
            message = self._read_message()
            self.received.append(message)
            if message.get("method") == "textDocument/publishDiagnostics":
                self.diagnostics[message["params"]["uri"]] = message["params"]["diagnostics"]
            if wanted(message):
                return message

    def _send_text(self, method: str, file: Path | str, document: Message, params: Message) -> list[Message]:
        self._serial += 1
        self.notify(method, {"textDocument": {"uri": uri_of(file), "version": self._serial, **document}, **params})
        return self.wait_for(lambda m: m.get("params", {}).get("version") == self._serial)["params"]["diagnostics"]

    def _read_message(self) -> Message:
        while b"\r\n\r\n" not in self._unread:
            self._read_more()
        start = self._unread.index(b"\r\n\r\n") + 4
        end = start + int(self._unread[:start].removeprefix(b"Content-Length: "))
        while len(self._unread) < end:
            self._read_more()
        body = self._unread[start:end].decode()
        del self._unread[:end]
        return json.loads(body)

    def _read_more(self) -> None:
        if not select.select([self.process.stdout], [], [], 60)[0]:
            raise TimeoutError("the server is silent")
        data = os.read(self.process.stdout.fileno(), 1 << 16)
        if not data:
            raise EOFError(f"the server stopped with status {self.process.wait()}")
        self._unread += data
