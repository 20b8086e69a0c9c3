import os

import pytest

from kg.child_process import ChildProcess, ChildStopped


def test_what_native_code_prints_does_not_spoil_a_reply():
    with ChildProcess() as child:
        assert child.call(os.write, 1, b"a warning\n") == 10
        assert child.call(abs, -3) == 3


def test_a_crash_is_reported_and_the_next_call_gets_a_fresh_process():
    with ChildProcess() as child:
        first = child.call(os.getpid)
        with pytest.raises(ChildStopped, match="crash"):
            child.call(os.abort)
        assert child.call(os.getpid) not in (first, os.getpid())
