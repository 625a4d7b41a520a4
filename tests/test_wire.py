import contextlib
import io
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from heedful_host.protocol import wire
from heedful_host.protocol.messages import Echo, parse_request


@given(st.lists(st.text(max_size=300)), st.integers(0, 5000))
def test_messages_survive_until_the_stream_is_cut(texts, cut_at):
    stream = b"".join(wire.frame(Echo(text)) for text in texts)
    read = list(wire.read_messages(io.BytesIO(stream[:cut_at])))
    whole = [parse_request(body).text for body in read if isinstance(body, bytes)]
    assert whole == texts[: len(whole)]
    cut_inside = len(b"".join(wire.frame(Echo(text)) for text in whole)) < min(cut_at, len(stream))
    assert [error.code for error in read[len(whole) :]] == ["truncated"] * cut_inside


@given(st.binary())
def test_any_bytes_give_messages_or_named_errors(stream):
    for body in wire.read_messages(io.BytesIO(stream + wire.LENGTH.pack(len(stream)) + stream)):
        if isinstance(body, wire.WireError):
            assert body.code in ("truncated", "oversized")
        else:
            with contextlib.suppress(wire.WireError):
                assert parse_request(body).__struct_config__.tag


@pytest.mark.parametrize("length", [10, 266])
def test_a_stray_print_cannot_corrupt_the_wire(length):
    script = """if True:
        import os
        from heedful_host.protocol import wire
        incoming, outgoing = wire.take_standard_streams()
        print("python", flush=True), os.write(1, b"c")
        outgoing.write(incoming.read()), outgoing.flush()"""
    message = wire.frame("x" * (length - 2))
    result = subprocess.run([sys.executable, "-c", script], input=message, capture_output=True, check=True)
    assert result.stdout == message and b"python" in result.stderr
