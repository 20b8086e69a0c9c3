import threading
import time

from webapp.turns import Turns


def test_turns_go_in_order_of_arrival_and_a_newcomer_waits():
    turns, served = Turns(at_once=1, longest_wait=20), []

    def serve(name):
        with turns.take():
            served.append(name)

    waiters = [threading.Thread(target=serve, args=(name,)) for name in "abc"]
    with turns.take():
        for place, waiter in enumerate(waiters, 2):
            waiter.start()
            while len(turns._queue) < place:
                time.sleep(0.001)
        assert not served
    serve("newcomer")
    assert served == ["a", "b", "c", "newcomer"]


def test_one_that_waits_too_long_goes_ahead():
    turns = Turns(at_once=1, longest_wait=0.01)
    with turns.take(), turns.take():
        assert len(turns._queue) == 2
    assert not turns._queue
