"""What joins an initialized client to the supervisor: its settings, and the questions that go back to it."""

import asyncio
from contextlib import suppress
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from jev_server.judges.errors import JudgeError
from jev_server.model.codec import to_json
from jev_server.model.judging import Question
from jev_server.model.replies import Reply
from jev_server.model.wire import Event, Options, TurnStarted
from jev_server.store.places import mark_seen, state_dir
from jev_server.store.settings import LiveSettings, load_settings

if TYPE_CHECKING:
    from jev_server.supervisor import Client, Supervisor

CHOICES = {"Retry": True, "Cancel": False}


class Link:
    def __init__(self, server: LanguageServer, params: lsp.InitializeParams, options: Options) -> None:
        self.server = server
        self.serial = count(1)
        load_settings(options)  # Bad settings are refused at once. Later mistakes in the file are only reported.
        self.name = params.client_info.name if params.client_info else None
        self.settings = LiveSettings(options, host=self.name)
        window, documents = params.capabilities.window, params.capabilities.text_document
        self.shows_choices = window is not None and window.show_message is not None
        shows_diagnostics = documents is not None and documents.publish_diagnostics is not None
        self.watches = options.watch or (shows_diagnostics and bool(params.root_uri or params.workspace_folders))

    @cached_property
    def supervisor(self) -> "Supervisor":
        from jev_server.supervisor import Supervisor  # An editor that never sees an agent never loads the rules.

        return Supervisor(state_dir())

    @property
    def client(self) -> "Client":
        from jev_server.supervisor import Client

        return Client(self.settings.current(), self._assess, self._offer_retry if self.shows_choices else None)

    async def handle(self, event: Event, cancelled: asyncio.Event) -> Reply:
        if self.name and isinstance(event, TurnStarted):
            mark_seen(self.name)
        return await self.supervisor.handle(event, self.client, cancelled)

    def start_watching(self) -> None:
        if self.watches:
            from jev_server.server import watch

            self.watches = False
            watch.start(self.server, self.supervisor, self.client)

    async def _assess(self, question: Question) -> object:
        try:
            return await self._request("judge/assess", to_json(question))
        except JsonRpcException as error:
            raise JudgeError(f"the host refused: {error.message}") from None

    async def _offer_retry(self, message: str) -> bool | None:
        actions = [lsp.MessageActionItem(title) for title in CHOICES]
        params = lsp.ShowMessageRequestParams(lsp.MessageType.Warning, message, actions)
        with suppress(JsonRpcException):
            chosen = await self._request(lsp.WINDOW_SHOW_MESSAGE_REQUEST, params)
            if isinstance(chosen, dict):
                return CHOICES.get(str(chosen.get("title")))
        return None

    async def _request(self, method: str, params: object) -> object:
        request_id = f"jev-{next(self.serial)}"
        try:
            return await self.server.protocol.send_request_async(method, params, request_id)
        except asyncio.CancelledError:
            self.server.protocol.notify(lsp.CANCEL_REQUEST, lsp.CancelParams(request_id))
            raise
