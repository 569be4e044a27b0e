from mobile_explorer_app._window.background.run_feed import Feed
from mobile_explorer_core._record import events as ev
from mobile_explorer_sessions import Session


def test_a_reply_is_never_ahead_of_its_question_nor_left_under_the_next(explored):
    with Session(explored) as session:
        asked = [each for each in session.state().events if isinstance(each, ev.ModelAsked)]
    feed = Feed()
    feed.event(asked[0])
    feed.text("I should ")
    feed.text("open")
    feed.event(asked[1])
    feed.text("Now")
    assert feed.reply == ""
    assert (feed.take(3), feed.reply) == ([asked[0]], "I should open")
    assert (feed.take(), feed.reply) == ([asked[1]], "Now")
