"""A server with a planted fault: `faulty_server.py OLD NEW COMMAND...` replaces a text in all that COMMAND says."""

import subprocess
import sys

from jev_server.server.framing import Framer, frame

old, new, *command = sys.argv[1:]
framer = Framer()
with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
    while data := server.stdout.read1():
        for body in framer.feed(data):
            sys.stdout.buffer.write(frame(body.replace(old.encode(), new.encode())))
            sys.stdout.buffer.flush()
