"""As much of Discord's API and gateway as the bot uses, on loopback. Run as a script, it is `bannerman`, sent there."""

import asyncio
import itertools
import json
import os
import signal
import sys
import time
from collections import defaultdict
from contextlib import suppress
from urllib.request import ProxyHandler, build_opener

from aiohttp import web

TOKEN = "made.up.token"
BOT, OWNER, SERVER, CHANNEL = 1, 2, 3, 4
DISPATCH, HEARTBEAT, IDENTIFY, RESUME, RECONNECT, INVALID_SESSION, HELLO, HEARTBEAT_ACK = 0, 1, 2, 6, 7, 9, 10, 11


def user(number):
    return {"id": str(number), "username": f"user{number}", "discriminator": "0", "avatar": None, "bot": number == BOT}


def answer(data, status=200, **headers):
    """The library takes nothing but exactly this type for JSON, and a 429 without Via for a ban."""
    return web.Response(body=json.dumps(data), status=status, headers={"Content-Type": "application/json", **headers})


def direct_channel(account):
    return account + 1_000_000


class StandIn:
    def __init__(self, tls=None):
        self._tls = tls
        self.messages = defaultdict(list)
        self.threads, self.nonces, self.commands = {}, {}, []
        self.events, self.acknowledged, self.replies = [], {}, defaultdict(asyncio.Future)
        self.log_ins = self.resumes = 0
        self.socket = self.process = None
        self.faults = []
        """Functions of a request and its handler. The first that gives an answer is used up."""
        self.steps_to_live = None
        """Each request, and each commit to the campaign, is a step."""
        self.last_step = time.monotonic()
        self._ids = itertools.count(10**18)

    async def __aenter__(self):
        application = web.Application(middlewares=[self._with_faults], client_max_size=2**24)
        routes = {
            ("GET", "/"): self._gateway,
            ("GET", "/committed"): self._note_commit,
            ("GET", "/users/@me"): self._log_in,
            ("GET", "/oauth2/applications/@me"): self._application,
            ("PUT", "/applications/{id}/commands"): self._sync,
            ("POST", "/users/@me/channels"): self._open_direct_channel,
            ("POST", "/interactions/{id}/{token}/callback"): self._acknowledge,
            ("POST", "/webhooks/{id}/{token}"): self._follow_up,
            ("PATCH", "/webhooks/{id}/{token}/messages/@original"): self._edit_original,
            ("GET", "/channels/{channel}"): self._channel,
            ("PATCH", "/channels/{channel}"): self._edit_thread,
            ("GET", "/channels/{channel}/messages"): self._history,
            ("POST", "/channels/{channel}/messages"): self._post,
            ("POST", "/channels/{channel}/messages/{id}/threads"): self._start_thread,
        }
        application.add_routes(web.route(*key, handler) for key, handler in routes.items())
        self._runner = web.AppRunner(application, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=self._tls).start()
        self.address = f"127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *exception):
        if self.process:
            await self._kill()
        await self._runner.cleanup()

    async def _kill(self):
        """With its workers, as a power cut would."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        await self.process.wait()

    # What a test does

    async def launch(self, campaign, token=TOKEN, *, mode=""):
        arguments = [__file__, self.address, mode, "discord", "--campaign", campaign]
        environment = {**os.environ, "BANNERMAN_DISCORD_TOKEN": token}
        self.process = await asyncio.create_subprocess_exec(
            sys.executable,
            *arguments,
            env=environment,
            stdin=asyncio.subprocess.DEVNULL,
            stderr=asyncio.subprocess.PIPE,
            start_new_session=True,
        )

    async def printed(self, words):
        """All that the bot has printed, up to these words."""
        text = ""
        while words not in text:
            line = await asyncio.wait_for(self.process.stderr.readline(), 30)
            assert line, text
            text += line.decode()
        return text

    async def until(self, condition):
        async with asyncio.timeout(30):
            while not condition():
                await asyncio.sleep(0.01)

    async def slash(self, account, name, **options):
        """Returns the command's token, under which `replies` will have its answer."""
        number = next(self._ids)
        member = {"user": user(account), "roles": [], "joined_at": None, "flags": 0, "permissions": "0"}
        typed = [{"name": key, "type": 3, "value": value} for key, value in options.items()]
        await self.dispatch(
            "INTERACTION_CREATE",
            {
                **{"id": str(number), "application_id": str(BOT), "type": 2, "token": f"t{number}", "version": 1},
                **{"guild_id": str(SERVER), "member": member, "app_permissions": str(2**50 - 1)},
                "channel": {"id": str(CHANNEL), "type": 0, "name": "war", "position": 0},
                "attachment_size_limit": 2**20,
                "data": {"id": "5", "name": name, "type": 1, "options": typed},
            },
        )
        return f"t{number}"

    async def ask(self, account, name, **options):
        token = await self.slash(account, name, **options)
        try:
            return await asyncio.wait_for(self.replies[token], 30)
        finally:
            del self.replies[token]

    async def write(self, account, text):
        await self.dispatch("MESSAGE_CREATE", self._message(direct_channel(account), account, text))

    async def dispatch(self, name, data):
        self.events.append({"op": DISPATCH, "s": len(self.events) + 1, "t": name, "d": data})
        if self.socket is not None and not self.socket.closed:
            await self.socket.send_json(self.events[-1])

    def posts(self, start):
        public = (self.messages[channel] for channel in (CHANNEL, *self.threads))
        return [each["content"] for messages in public for each in messages if each["content"].startswith(start)]

    # The gateway

    async def _gateway(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": HELLO, "d": {"heartbeat_interval": 40_000}})
        async for frame in socket:
            operation = frame.json()["op"]
            if operation == HEARTBEAT:
                await socket.send_json({"op": HEARTBEAT_ACK})
            elif operation == IDENTIFY:
                self.socket, self.events, self.log_ins = socket, [], self.log_ins + 1
                ready = {
                    "user": user(BOT),
                    "guilds": [],
                    "session_id": "s",
                    "resume_gateway_url": f"ws://{self.address}/",
                }
                await self.dispatch("READY", ready)
            elif operation == RESUME:
                self.socket, self.resumes = socket, self.resumes + 1
                # More is replayed than was missed, as an event may come twice.
                for event in self.events[1:]:
                    await socket.send_json(event)
                await self.dispatch("RESUMED", {})
        return socket

    # The API

    @web.middleware
    async def _with_faults(self, request, handler):
        for fault in self.faults:
            if (response := await fault(request, handler)) is not None:
                self.faults.remove(fault)
                return response
        response = await handler(request)
        if request.path != "/":
            self.last_step = time.monotonic()
            if self.steps_to_live is not None:
                self.steps_to_live -= 1
            if self.steps_to_live == 0:
                self.steps_to_live = None
                await self._kill()
        return response

    async def _note_commit(self, request):
        return answer({})

    async def _log_in(self, request):
        is_known = request.headers["Authorization"] == f"Bot {TOKEN}"
        return answer(user(BOT)) if is_known else answer({"message": "401: Unauthorized", "code": 0}, 401)

    async def _application(self, request):
        facts = {"id": str(BOT), "name": "Bannerman", "description": "", "icon": None, "verify_key": ""}
        return answer({**facts, "bot_public": True, "bot_require_code_grant": False, "owner": user(OWNER)})

    async def _sync(self, request):
        self.commands = [each["name"] for each in await request.json()]
        return answer([])

    async def _open_direct_channel(self, request):
        account = int((await request.json())["recipient_id"])
        return answer({"id": str(direct_channel(account)), "type": 1, "recipients": [user(account)]})

    async def _acknowledge(self, request):
        if (token := request.match_info["token"]) in self.acknowledged:
            return answer({"message": "Interaction has already been acknowledged.", "code": 40060}, 400)
        self.acknowledged[token], data = time.perf_counter(), (await request.json()).get("data", {})
        if "content" in data:
            self.replies[token].set_result(data["content"])
        return answer({"interaction": {"id": request.match_info["id"], "type": 2}})

    async def _edit_original(self, request):
        text, reply = (await self._body(request))["content"], self.replies[request.match_info["token"]]
        if not reply.done():
            reply.set_result(text)
        return answer(self._message(0, BOT, text))

    async def _follow_up(self, request):
        """It gives no reply: Discord has deprecated a follow-up in place of editing a deferred response."""
        return answer(self._message(0, BOT, (await self._body(request))["content"]))

    async def _body(self, request):
        is_a_form = request.content_type == "multipart/form-data"
        return json.loads((await request.post())["payload_json"]) if is_a_form else await request.json()

    def _message(self, channel, author, text):
        nothing = {"attachments": [], "embeds": [], "mentions": [], "mention_roles": [], "edited_timestamp": None}
        flags = {"type": 0, "pinned": False, "tts": False, "mention_everyone": False}
        message = {"id": str(next(self._ids)), "channel_id": str(channel), "author": user(author), "content": text}
        self.messages[channel] += [message | nothing | flags] if channel else []
        return message | nothing | flags

    async def _post(self, request):
        body = await self._body(request)
        if len(body["content"]) > 2000 or len(body.get("nonce", "")) > 25 or "allowed_mentions" not in body:
            return answer({"message": "Invalid Form Body", "code": 50035}, 400)
        if not (body.get("enforce_nonce") and body["nonce"] in self.nonces):
            self.nonces[body.get("nonce")] = self._message(int(request.match_info["channel"]), BOT, body["content"])
        return answer(self.nonces[body.get("nonce")])

    async def _history(self, request):
        after, messages = int(request.query["after"]), self.messages[int(request.match_info["channel"])]
        return answer([each for each in messages if int(each["id"]) > after][: int(request.query["limit"])][::-1])

    async def _channel(self, request):
        thread = self.threads.get(int(request.match_info["channel"]))
        return answer(thread) if thread else answer({"message": "Unknown Channel", "code": 10003}, 404)

    async def _edit_thread(self, request):
        thread = self.threads[int(request.match_info["channel"])]
        if thread["thread_metadata"].get("locked"):
            return answer({"message": "Thread is archived", "code": 50083}, 400)
        thread["thread_metadata"] |= await request.json()
        return answer(thread)

    async def _start_thread(self, request):
        number = int(request.match_info["id"])
        if number in self.threads:
            return answer({"message": "A thread has already been created for this message", "code": 160004}, 400)
        self.threads[number] = {
            **{"id": str(number), "type": 11, "guild_id": str(SERVER), "parent_id": str(CHANNEL), "owner_id": str(BOT)},
            **{"name": (await request.json())["name"], "message_count": 0, "member_count": 0},
            "thread_metadata": {"archived": False, "auto_archive_duration": 60, "archive_timestamp": None},
        }
        return answer(self.threads[number])


def run_bannerman_against(address, mode):
    import discord
    import yarl

    from bannerman import limits
    from bannerman.__main__ import main
    from bannerman.storage.campaign_file import CampaignFile

    secure = "s" if mode == "tls" else ""
    discord.http.Route.BASE = discord.asset.Asset.BASE = f"http{secure}://{address}"
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"ws{secure}://{address}/")
    commit = CampaignFile.commit

    def commit_and_report(file, rows):
        commit(file, rows)
        build_opener(ProxyHandler({})).open(f"http://{address}/committed").close()

    if mode == "report commits":
        CampaignFile.commit = commit_and_report
    if mode == "allow floods":
        limits.BOT_COMMANDS_A_MINUTE = 10**6
    main()


if __name__ == "__main__":
    run_bannerman_against(sys.argv.pop(1), sys.argv.pop(1))
