"""One client's JSON-RPC conversation. Every request gets exactly one reply.

pygls serves LSP's own methods and carries our requests to the client. The envelope check and the supervisor's methods
sit in front of it, since it stays silent on bad input and loses params that hold a `jsonrpc` key.
"""

import asyncio
import json
import logging
from collections.abc import Callable, Generator
from typing import Any

import cattrs
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import JsonRPCNotification, JsonRPCResponseMessage, LanguageServerProtocol, lsp_method

from jev_server import __version__
from jev_server.model.codec import InvalidInput, from_json, to_json
from jev_server.model.methods import METHODS
from jev_server.model.wire import PROTOCOL_VERSION, Options
from jev_server.server.framing import BadFrame, frame
from jev_server.server.link import Link

log = logging.getLogger(__name__)

Codes = lsp.ErrorCodes
RequestId = int | str

INTERNAL_ERROR = {"code": int(Codes.InternalError), "message": "an internal error; see the server's log"}
NO_REASON = "no reason given"


class Refused(Exception):
    def __init__(self, code: int, message: str) -> None:
        self.error = {"code": int(code), "message": message}


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


_decode = json.JSONDecoder(parse_constant=_refuse_constant).decode
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Protocol(LanguageServerProtocol):
    @lsp_method(lsp.INITIALIZE)
    def lsp_initialize(self, params: lsp.InitializeParams) -> Generator[Any, Any, lsp.InitializeResult]:
        result: lsp.InitializeResult = yield from super().lsp_initialize(params)
        result.capabilities.experimental = {"jev": {"protocolVersion": PROTOCOL_VERSION}}
        return result


class Connection:
    def __init__(self, write: Callable[[bytes], None], finish: Callable[[int], None]) -> None:
        self.write_bytes, self.finish = write, finish
        self.server = LanguageServer("jev-server", __version__, protocol_cls=Protocol)
        self.server.protocol.set_writer(self, include_headers=False)
        self.link: Link | None = None
        self.shut_down = False
        self.pending: dict[RequestId, asyncio.Event] = {}
        self.tasks: set[asyncio.Task[None]] = set()

    def receive(self, body: bytes | BadFrame) -> None:
        request_id = None
        try:
            message = _parse(body)
            request_id = message.get("id")
            if "method" not in message and ("result" in message or "error" in message):
                return self._take_response(message)
            _check_envelope(message)
            if "id" in message:
                self._take_request(message)
            else:
                self._take_notification(message)
        except Refused as refusal:
            self._send({"id": request_id, "error": refusal.error})
        except Exception:
            log.exception("a message could not be taken")
            if request_id is not None:
                self._send({"id": request_id, "error": INTERNAL_ERROR})

    def write(self, data: bytes) -> None:
        """Where pygls sends its messages."""
        self.write_bytes(frame(data))

    def close(self) -> None:
        """pygls closes its writer on `exit`, which never reaches it."""

    def cancel_all(self) -> None:
        for cancelled in self.pending.values():
            cancelled.set()

    def _send(self, message: dict[str, Any]) -> None:
        self.write_bytes(frame(_encode({"jsonrpc": "2.0", **message}).encode()))

    def _take_request(self, message: dict[str, Any]) -> None:
        name, request_id = message["method"], message["id"]
        if self.shut_down:
            raise Refused(Codes.InvalidRequest, "the server has been shut down")
        if name == lsp.INITIALIZE:
            return self._initialize(message)
        if not self.link:
            raise Refused(Codes.ServerNotInitialized, "send initialize first")
        if name == lsp.SHUTDOWN:
            self.shut_down = True
            self.cancel_all()
            return self._start(self._reply_when_idle(request_id, set(self.tasks)))
        method = METHODS.get(name)
        if not method or method.sender != "client":
            raise Refused(Codes.MethodNotFound, f"there is no method {name[:100]!r}")
        try:
            event: Any = from_json(message.get("params", {}), method.params)
        except InvalidInput as error:
            raise Refused(Codes.InvalidParams, str(error)) from None
        self.pending[request_id] = cancelled = asyncio.Event()
        return self._start(self._answer(self.link, request_id, event, cancelled))

    def _start(self, work: Any) -> None:
        task = asyncio.ensure_future(work)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)

    async def _answer(self, link: Link, request_id: RequestId, event: Any, cancelled: asyncio.Event) -> None:
        outcome: dict[str, Any]
        try:
            outcome = {"result": to_json(await link.handle(event, cancelled))}
        except InvalidInput as error:
            outcome = {"error": Refused(Codes.InvalidParams, str(error)).error}
        except Exception:
            log.exception("a request failed")
            outcome = {"error": INTERNAL_ERROR}
        self.pending.pop(request_id, None)
        self._send({"id": request_id, **outcome})

    async def _reply_when_idle(self, request_id: RequestId, earlier: set[asyncio.Task[None]]) -> None:
        if earlier:
            await asyncio.wait(earlier)
        self._send({"id": request_id, "result": None})

    def _initialize(self, message: dict[str, Any]) -> None:
        if self.link:
            raise Refused(Codes.InvalidRequest, "initialize was already sent")
        params = message.get("params")
        if not isinstance(params, dict):
            raise Refused(Codes.InvalidParams, "params must be an object")
        try:
            options = from_json(params.get("initializationOptions") or {}, Options)
            if options.protocol_version is not None and options.protocol_version < PROTOCOL_VERSION:
                raise InvalidInput(f"protocolVersion must be at least {PROTOCOL_VERSION}")
            lifecycle = {"processId": None, **params, "capabilities": params.get("capabilities") or {}}
            request: Any = self.server.protocol.structure_message(message | {"params": lifecycle})
            self.link = Link(self.server, request.params, options)
        except InvalidInput as error:
            raise Refused(Codes.InvalidParams, f"initializationOptions: {error}") from None
        except JsonRpcException as error:
            cause = error.__cause__
            where = cattrs.transform_error(cause)[0] if isinstance(cause, cattrs.BaseValidationError) else "params"
            raise Refused(Codes.InvalidParams, f"these are not LSP's initialize params: {where}") from None
        self.server.protocol.handle_message(request)

    def _take_notification(self, message: dict[str, Any]) -> None:
        name, params = message["method"], message.get("params")
        if name == lsp.EXIT:
            self.finish(0 if self.shut_down else 1)
        elif name == lsp.CANCEL_REQUEST:
            target = params.get("id") if isinstance(params, dict) else None
            if type(target) in (int, str) and target in self.pending:
                self.pending[target].set()
        elif name == lsp.INITIALIZED and self.link:
            self.link.start_watching()
        elif self.link and (
            name in self.server.protocol.fm.features or name.startswith(("textDocument/", "workspace/"))
        ):
            try:
                notification: JsonRPCNotification = self.server.protocol.structure_message(message)
                self.server.protocol.handle_message(notification)
            except JsonRpcException:
                log.warning("dropped a malformed %s", name[:100])

    def _take_response(self, message: dict[str, Any]) -> None:
        if "id" not in message:
            return
        if (error := message.get("error")) is None:
            self.server.protocol.handle_message(JsonRPCResponseMessage(message["id"], "2.0", message.get("result")))
            return
        reason = error.get("message") if isinstance(error, dict) else None
        refusal = lsp.ResponseError(Codes.InternalError, reason if reason and isinstance(reason, str) else NO_REASON)
        response: Any = lsp.ResponseErrorMessage(message["id"], refusal)  # Its id is never None here.
        self.server.protocol.handle_message(response)


def _parse(body: bytes | BadFrame) -> dict[str, Any]:
    if isinstance(body, BadFrame):
        raise Refused(Codes.InvalidRequest, body.message)
    try:
        message = _decode(body.decode("utf-8", "surrogatepass"))
    except (ValueError, RecursionError) as error:
        raise Refused(Codes.ParseError, f"the body is not JSON in UTF-8: {str(error)[:200]}") from None
    if not isinstance(message, dict):
        raise Refused(Codes.InvalidRequest, "a message must be one object; batches are not served")
    if "id" in message and type(message["id"]) not in (int, str) and "error" not in message:
        raise Refused(Codes.InvalidRequest, "id must be an integer or a string")
    if type(message.get("id")) not in (int, str):
        message.pop("id", None)
    return message


def _check_envelope(message: dict[str, Any]) -> None:
    if message.get("jsonrpc") != "2.0":
        raise Refused(Codes.InvalidRequest, 'jsonrpc must be "2.0"')
    if not isinstance(message.get("method"), str):
        raise Refused(Codes.InvalidRequest, "method must be a string")
