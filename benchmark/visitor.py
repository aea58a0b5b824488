"""A visit to Explore as a browser makes it: a Streamlit session, and then the JSON routes."""

import asyncio
import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect
from websockets.typing import Subprotocol

from demn.text.story import Story
from webapp.shared import links

_threads = ThreadPoolExecutor(100)  # one for each visitor of the largest crowd


class NoVerdictError(Exception):
    pass


async def visit(url: str, story: Story, *, by_link: bool = False) -> float:
    """Opens the page and asks for the story. Gives the seconds until its explanation came."""
    started = time.perf_counter()
    address = url.replace("http", "ws", 1) + "/_stcore/stream"
    protocols = [Subprotocol("streamlit")]
    async with connect(address, subprotocols=protocols, max_size=None, open_timeout=60) as socket:
        await socket.send(BackMsg(rerun_script=ClientState()).SerializeToString())
        while not ForwardMsg.FromString(await socket.recv(False)).HasField("script_finished"):
            pass
        loop = asyncio.get_running_loop()
        reply = await loop.run_in_executor(_threads, _solve, url, story, by_link)
    if (reply.get("explanation") or {}).get("options") != [e.strip() for e in story.endings]:
        raise NoVerdictError(reply.get("notes") or reply)
    return time.perf_counter() - started


def _solve(url: str, story: Story, by_link: bool) -> dict[str, Any]:
    headers = {"Demn-Visitor": secrets.token_hex(4)}

    def post(route: str, **body: Any) -> dict[str, Any]:
        reply = requests.post(f"{url}/ui/explore/{route}", json=body, headers=headers, timeout=120)
        return dict(reply.json())

    if by_link:
        reply = post("link", story=links.encode(story))
    else:
        post("link")  # the opening story
        reply = post("predict", plot=story.plot, endings=story.endings)
    if reply.get("verdict") and not reply["explanation"]:
        linked = {"story": reply["story"]["code"], "checkpoint": reply["verdict"]["checkpoint"]}
        reply["explanation"] = post("probe", question="explain", **linked)
    return reply
