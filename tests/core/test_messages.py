from workbench.core import codecs
from workbench.core.messages import Message, ToolCall, as_chat
from workbench.core.records import Case
from workbench.logs import chat

CALLS = [{"id": "c1", "function": {"name": "sky", "arguments": "{}"}}]
LOGGED = [
    {"role": "developer", "content": "Be brief."},
    {"role": "assistant", "content": "Looking.", "tool_calls": CALLS},
    {"role": "tool", "content": "dry", "tool_call_id": "c1"},
]


def test_tool_calls_and_their_ids_are_kept_but_play_no_part_in_a_cases_id():
    turns = tuple(Message.load(each.dump()) for each in chat.messages(LOGGED))
    assert (turns[1].calls, turns[2].tool_call_id) == ((ToolCall("c1", "sky", "{}"),), "c1")
    bare = tuple(Message(each.role, each.text) for each in turns)
    assert Case("Is it raining?", context=turns).id == Case("Is it raining?", context=bare).id


def test_each_protocol_gets_the_system_prompt_in_its_own_place():
    turns = [Message("system", "Be brief."), Message("user", "Hi")]
    assert [turn["content"] for turn in as_chat(turns, "Be kind.")] == ["Be kind.", "Be brief.", "Hi"]
    assert codecs.anthropic.request(turns, "Be kind.") == {
        "system": "Be kind.\n\nBe brief.",
        "messages": as_chat(turns[1:]),
    }
