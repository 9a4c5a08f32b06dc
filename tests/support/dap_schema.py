"""Holds what an adapter sent to the protocol's JSON schema, of which debugpy carries a copy."""

import functools
import json
from collections import Counter
from importlib.metadata import distribution

from jsonschema import Draft4Validator, validators

SCHEMA = "debugpy/_vendored/pydevd/_pydevd_bundle/_debug_adapter/debugProtocol.json"
INT32 = range(-(2**31), 2**31)
REVERSE_REQUESTS = {"runInTerminal", "startDebugging"}
# The schema has these ranges only in its prose.
NEVER_NEGATIVE = {"variablesReference", "sourceReference", "namedVariables", "indexedVariables"}


def faults_of_conversation(log, requests, *, all_answered=True, strays_allowed=False):
    """`requests` has each command that the editor sent, by number. A stray answers none of them."""
    faults = [fault for message in log for fault in faults_of_message(message)]
    numbers = [message.get("seq") for message in log]
    if numbers != list(range(1, len(log) + 1)):
        faults.append(f"seq does not count up from 1: {numbers}")
    responses = [message for message in log if message.get("type") == "response"]
    for response in responses:
        command = requests.get(response.get("request_seq"))
        if command != response.get("command") and not (command is None and strays_allowed):
            faults.append(f"no such request was made: {response}")
    counts = Counter(response.get("request_seq") for response in responses)
    for seq, command in requests.items():
        if counts[seq] > 1 or (all_answered and not counts[seq]):
            faults.append(f"{counts[seq]} responses to request {seq}, {command}")
    return faults


def faults_of_message(message):
    name = _definition_name(message)
    if name not in _definitions():
        return [f"the protocol has no such message: {message}"]
    return [
        f"{name} at {error.json_path}: {error.message:.300}, in {json.dumps(message):.500}"
        for error in _validator(name).iter_errors(message)
    ]


def _definition_name(message):
    match message:
        case {"type": "response", "success": False}:
            return "ErrorResponse"
        case {"type": "response", "command": str(name)} if name.startswith("scriptdbg/"):
            return "Response"
        case {"type": "response", "command": str(name)} | {"type": "event", "event": str(name)}:
            pass
        case {"type": "request", "command": str(name)} if name in REVERSE_REQUESTS:
            pass
        case _:
            return None
    return name and name[0].upper() + name[1:] + message["type"].title()


@functools.cache
def _definitions():
    return json.loads(distribution("debugpy").locate_file(SCHEMA).read_bytes())["definitions"]


@functools.cache
def _validator(name):
    return _Validator(_definitions()[name])


def _follow_reference(validator, reference, instance, schema):
    """Every reference is to a definition, so one validator for each serves them all."""
    yield from _validator(reference.rpartition("/")[2]).iter_errors(instance)


def _check_properties(validator, properties, instance, schema):
    ranges = {name: {"minimum": 0} for name in NEVER_NEGATIVE if name in properties}
    for each in properties, ranges:
        yield from Draft4Validator.VALIDATORS["properties"](validator, each, instance, schema)


_Validator = validators.extend(
    Draft4Validator,
    {"$ref": _follow_reference, "properties": _check_properties},
    type_checker=Draft4Validator.TYPE_CHECKER.redefine(
        "integer", lambda _, value: type(value) is int and value in INT32
    ),
)
