"""A real `bannerman serve` on loopback, and the least that a page does to talk to it."""

import json
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from itertools import count
from urllib.parse import urlsplit

from bannerman import Session
from bannerman.service.table import links

_IDS = count()


class Server:
    def __init__(self, campaign, script="", *options):
        self.campaign, self.options, self.port = campaign, options, 0
        if script:
            with Session(1, campaign=campaign) as session:
                session.run(script)
        self.start()

    def start(self):
        """Started again, it has the same port."""
        command = [sys.executable, "-m", "bannerman", "serve", "--campaign", self.campaign, "--no-browser"]
        command += ["--port", str(self.port), *self.options]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.printed = self.process.stdout.readline().strip()
        assert self.printed, self.process.stderr.read()
        listening = next(line for line in self.process.stderr if "Listening on port" in line)
        self.port = int(listening.partition("port ")[2].partition(";")[0])

    def kill(self):
        """Return what it has written to its terminal since it started."""
        self.process.kill()
        return self.process.communicate()[1]

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        if self.process.returncode is None:
            assert self.kill() == ""

    def links(self):
        with Session(campaign=self.campaign) as session:
            address = session.transact(links.address)
            return {link.name: link.url(address) for link in session.transact(links.issue)}

    def client(self, name):
        client = Client(self.port, urlsplit(self.links()[name]).fragment)
        # The server may not yet have seen a player who is new.
        while client.request("complete", {})[0] != 200:
            pass
        return client

    def log(self, type_name):
        with Session(campaign=self.campaign) as session:
            return [event for event in session.log() if type(event).__name__ == type_name]


class Client:
    def __init__(self, port, token):
        self.port, self.token = port, token
        self.look, self.tab, self.seen = {}, f"tab {next(_IDS)}", 0
        self.parts, self.chat = {}, []

    def request(self, route, body):
        """Return the status and the bytes."""
        data = body if isinstance(body, bytes) else json.dumps({"look": self.look, **body}).encode()
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=100)) as connection:
            connection.request("POST", f"/api/{route}", data, {"Table-Token": self.token} if self.token else {})
            response = connection.getresponse()
            return response.status, response.read()

    def ask(self, route, **body):
        status, data = self.request(route, body)
        assert status == 200, data
        return json.loads(data)

    def say(self, text, **more):
        return self.ask("say", **{"id": f"said {next(_IDS)}", "text": text, "turns": {}, **more})

    def poll(self, waits=True):
        if update := self.ask("poll", tab=self.tab, seen=self.seen, waits=waits):
            self.seen = update["number"]
            self.parts |= update["parts"]
            self.chat += update["chat"]
        return self.poll() if update and not self.seen else update

    def wait_for(self, text):
        while text not in "".join([*self.parts.values(), *self.chat]):
            assert self.poll(), f"{text} has not come"
