import dataclasses
import typing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scriptdbg_protocol import events, replies, requests
from scriptdbg_protocol.errors import BadMessage, UnknownMessage
from scriptdbg_protocol.frames import Channel, Decoder, Frame
from scriptdbg_protocol.message import Request, TargetMessage
from scriptdbg_protocol.schema import Struct, field_specs

SCALARS = {
    int: st.integers(-(2**63), 2**63 - 1),
    float: st.floats(allow_nan=False),
    typing.Any: st.lists(st.text(), max_size=2),
}


def values_of(annotation, depth=0):
    if typing.get_origin(annotation) is tuple:
        if depth > 3:
            return st.just(())
        return st.lists(values_of(typing.get_args(annotation)[0], depth + 1), max_size=2).map(tuple)
    if isinstance(annotation, type) and issubclass(annotation, Struct):
        required, optional = {}, {}
        for spec in field_specs(annotation):
            (required if spec.required else optional)[spec.name] = values_of(spec.annotation, depth)
        return st.fixed_dictionaries(required, optional=optional).map(lambda f: annotation(**f))
    return SCALARS[annotation] if annotation in SCALARS else st.from_type(annotation)


@pytest.mark.parametrize("direction", [Request, TargetMessage])
@settings(max_examples=300)
@given(data=st.data())
def test_every_message_survives_the_wire(direction, data):
    message = data.draw(values_of(data.draw(st.sampled_from(list(direction.BY_NAME.values())))))
    decoder = Decoder()
    decoder.feed(message.to_frame(id=3).encode())
    assert direction.from_frame(decoder.next_frame()) == message


def test_one_name_can_be_a_request_and_a_reply():
    fields = {"protocol": 1, "token": "t", "pid": 2, "name": "n", "languages": []}
    frame = Frame(Channel.OTHER, "hello", fields)
    assert Request.from_frame(frame) == requests.Hello(protocol=1, token="t")
    assert isinstance(TargetMessage.from_frame(frame), replies.Hello)


def test_captures_travel_on_main_and_the_rest_on_other():
    assert requests.RequestSceneTree().to_frame(id=1) == Frame(
        Channel.MAIN, "scene:request_scene_tree", {"id": 1}
    )
    assert events.Exited(code=0).to_frame(re=None) == Frame(Channel.OTHER, "exited", {"code": 0})


@pytest.mark.parametrize(
    ("name", "fields", "complaint"),
    [
        ("thread", {}, "thread lacks the field 'tid'"),
        ("thread", {"tid": "3"}, "thread.tid must be binary, not a string"),
        ("next", {"stop": True}, "next.stop must be an integer, not a boolean"),
        ("set_mode", {"mode": "x"}, "must be one of barrier, run, lockstep, hold, not 'x'"),
        (
            "set_breakpoints",
            {"path": "a", "breakpoints": [{"line": 1}, 2]},
            r"set_breakpoints.breakpoints\[1\] must be a map, not an integer",
        ),
    ],
)
def test_a_wrong_field_is_named(name, fields, complaint):
    with pytest.raises(BadMessage, match=complaint):
        Request.from_frame(Frame(Channel.OTHER, name, fields))


def test_an_unknown_message_is_named():
    with pytest.raises(UnknownMessage, match="'jump'"):
        Request.from_frame(Frame(Channel.OTHER, "jump", {}))


def test_a_structure_behaves_as_a_frozen_dataclass():
    request = requests.GetChildren(count=5, ref=1)
    assert repr(request) == "GetChildren(ref=1, start=0, count=5)"
    assert {request, dataclasses.replace(request)} == {requests.GetChildren(ref=1, count=5)}
    assert request != dataclasses.replace(request, start=1)
    assert requests.Step() != requests.Next()
    for wrong in {}, {"ref": 1, "other": 2}:
        with pytest.raises(TypeError, match="missing or unknown"):
            requests.GetChildren(**wrong)
    with pytest.raises(dataclasses.FrozenInstanceError):
        request.ref = 2
