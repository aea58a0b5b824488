"""A visit to Explore over Streamlit's own WebSocket protocol, as a browser makes it."""

import json
import time
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol

from demn.text.story import Story
from webapp import links


class NoVerdictError(Exception):
    pass


async def visit(url: str, story: Story, *, by_link: bool = False) -> float:
    """Opens the page and asks for the story. Gives the seconds until its explanation came."""
    started = time.perf_counter()
    address = url.replace("http", "ws", 1) + "/_stcore/stream"
    protocols = [Subprotocol("streamlit")]
    async with connect(address, subprotocols=protocols, max_size=None, open_timeout=60) as socket:
        editor, fragment, _ = (await _run(socket, BackMsg(rerun_script=ClientState())))["editor"]
        action: dict[str, object] = {
            "type": "predict",
            "plot": story.plot,
            "endings": story.endings,
        }
        if by_link:
            action = {"type": "link", "value": links.encode(story)}
        message = BackMsg(rerun_script=ClientState(fragment_id=fragment))
        message.rerun_script.widget_states.widgets.add(id=editor, json_value="{}")
        message.rerun_script.widget_states.widgets.add(
            id=f"$$STREAMLIT_INTERNAL_KEY_{editor}__events",
            json_trigger_value=json.dumps([{"event": "action", "value": action}]),
        )
        *_, data = (await _run(socket, message))["editor"]
        if data["forward"].get("story", {}).get("options") != [e.strip() for e in story.endings]:
            raise NoVerdictError(data["problems"] or data["forward"]["verdict"])
        return time.perf_counter() - started


async def _run(socket: ClientConnection, request: BackMsg) -> dict[str, tuple[str, str, Any]]:
    """The id, the fragment and the data of each block that one run of the page draws."""
    await socket.send(request.SerializeToString())
    blocks = {}
    while not (message := ForwardMsg.FromString(await socket.recv(False))).HasField(
        "script_finished"
    ):
        if (component := message.delta.new_element.bidi_component).id:
            data = json.loads(component.json or component.mixed.json)
            blocks[data["block"]] = component.id, message.delta.fragment_id, data
    return blocks
